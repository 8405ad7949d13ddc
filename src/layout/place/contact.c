#include "layout/place/contact.h"

enum { PARTS = 32, FIXED_POINT = 16 };

/* ag_count_bits() is a library call unless the build asks for a newer processor. */
static int count_parts(uint64_t bits)
{
    const uint64_t bytes = UINT64_MAX / 0xff;
    bits -= bits >> 1 & 0x55 * bytes;
    bits = (bits & 0x33 * bytes) + (bits >> 2 & 0x33 * bytes);
    return (int)(((bits + (bits >> 4)) & 0x0f * bytes) * bytes >> 56);
}

static uint32_t in_parts(int length, uint32_t scale)
{
    return ((uint32_t)length * scale + (1U << FIXED_POINT) / 2) >> FIXED_POINT;
}

/* Of the two sides along `axis`, the parts that `hole` lies beyond: one side in each half. */
static inline uint64_t parts_covered(ag_inset hole, ag_inset place, int axis, uint32_t scale)
{
    ag_inset short_by = ag_inset_meet(hole, place) - place;
    uint64_t parts = (uint64_t)UINT32_MAX << in_parts(ag_inset_lane(short_by, axis), scale) &
                     (uint64_t)UINT32_MAX >> in_parts(ag_inset_lane(short_by, axis + 2), scale);
    uint64_t beyond = ag_inset_beyond(hole, place) >> (16 * (axis ^ 1) + 15);
    return parts * (beyond & (UINT64_C(1) << PARTS | 1));
}

/* Holes overlap, so their shares of a side cannot be added up. Instead each side is cut into parts,
 * and those that some hole runs past are marked. */
int ag_exposure(const ag_insets *around, ag_inset place)
{
    ag_size size = ag_inset_size(place);
    uint32_t across_scale = (PARTS << FIXED_POINT) / (uint32_t)size.width;
    uint32_t down_scale = (PARTS << FIXED_POINT) / (uint32_t)size.height;
    uint64_t across = 0, down = 0;
    AG_EACH_HOLDING(i, around->items, around->count, ag_inset_halo(place)) {
        across |= parts_covered(around->items[i], place, AG_LEFT, across_scale);
        down |= parts_covered(around->items[i], place, AG_TOP, down_scale);
    }
    int length = count_parts(across) * size.width + count_parts(down) * size.height;
    return length * (AG_WHOLE_OUTLINE / 2 / PARTS) / (size.width + size.height);
}

int ag_looseness(const ag_insets *large, ag_site site)
{
    ag_size size = ag_inset_size(site.place);
    int reach = 1 + AG_MIN(size.width, size.height) / 16;
    int outline = 2 * (size.width + size.height), loose = outline;
    ag_inset grown = 0;
    for (int side = 0; side < AG_SIDES; side++) {
        int lane = ag_inset_lane(site.place, side) - reach;
        if (lane < ag_inset_lane(site.page->whole, side))
            loose -= ag_inset_length(site.place, side ^ 1);
        grown = ag_inset_with(grown, side, AG_MAX(lane, 0));
    }
    AG_EACH_HOLDING(i, large->items, large->count, ag_inset_inverse(grown)) {
        /* For a block that lies beside the site, one side of this is the gap, below zero. */
        ag_size shared = ag_inset_size(ag_inset_meet(large->items[i], site.place));
        if (shared.width <= 0 || shared.height <= 0)
            loose -= AG_MAX(shared.width, 0) + AG_MAX(shared.height, 0);
    }
    return AG_MAX(loose, 0) * AG_WHOLE_OUTLINE / outline;
}
