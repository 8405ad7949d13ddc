#include "layout/plan/listing.h"

enum { MOST_LOOSE = 768, MOST_IN_ROWS = 512, MOST_SLABS_READ = 512, STEPS_OF_SORTING = 5 };

/* By the power of two of the area, and within that so that equal heights come together. */
static uint32_t size_key(ag_inset place)
{
    return ag_highest_bit(ag_inset_area(place)) << 27 |
           (uint32_t)(ag_inset_height(place) - 1) << 12 |
           (uint32_t)AG_MIN(ag_inset_width(place), 0xfff);
}

/* Shell's sort, since qsort may allocate behind the caller's hooks. */
static void sort_descending(uint64_t *items, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap < 16 ? 1 : gap * 3 / 11 | 1;
        for (size_t i = gap; i < count; i++) {
            uint64_t item = items[i];
            size_t at = i;
            for (; at >= gap && items[at - gap] < item; at -= gap)
                items[at] = items[at - gap];
            items[at] = item;
        }
    }
}

static bool list_slab(ag_planning *planning, const ag_slab *slab, ag_inset place,
                      ag_listing_order order)
{
    ag_layout *layout = planning->layout;
    if (!ag_had_memory(layout,
                       AG_GROW(ag_layout_heap(layout), planning->listed, planning->listed_capacity,
                               planning->listed_count + AG_SLAB_BLOCKS)))
        return false;
    AG_EACH_BIT(slot, slab->has.movable & ag_slab_overlapping(slab, place)) {
        ag_inset own = slab->has.places[slot];
        uint64_t key = order == AG_LARGEST_FIRST ? size_key(own) : (uint32_t)own;
        planning->listed[planning->listed_count++] = key << 32 | ag_slab_block(slab, slot);
    }
    return true;
}

static void list_kind(ag_planning *planning, ag_site site, int kind, ag_listing_order order,
                      ag_slab_cursor *cursor, ag_listing *listing)
{
    size_t first = planning->listed_count, read = 0;
    size_t most = kind == AG_LOOSE ? MOST_LOOSE : AG_MIN(planning->order.most_moves, MOST_IN_ROWS);
    ag_slab_walk walk = ag_walk_from(&site.page->slabs[kind], site.place, cursor->positions[kind]);
    for (const ag_slab *slab; (slab = ag_walk_next(&walk)); read++) {
        if (planning->listed_count == first)
            cursor->positions[kind] = slab->position;
        if (read == MOST_SLABS_READ || planning->listed_count - first > most ||
            (slab->has.movable && !list_slab(planning, slab, site.place, order))) {
            listing->after.positions[kind] = slab->position;
            listing->is_complete = false;
            break;
        }
    }
    size_t count = planning->listed_count - first;
    if (kind == AG_LOOSE && count)
        sort_descending(planning->listed + first, count);
    listing->slabs_read += (uint32_t)read;
    ag_count_steps(planning->layout, AG_STEPS_OF_SLAB * (read + site.page->slabs[kind].entry_count -
                                                         walk.entries_left) +
                                         (kind == AG_LOOSE ? STEPS_OF_SORTING : 1) * count);
}

ag_listing ag_list_movable(ag_planning *planning, ag_site site, ag_listing_order order,
                           ag_slab_cursor *cursor)
{
    ag_listing listing = {.first = planning->listed_count, .is_complete = true};
    for (int kind = 0; kind < AG_SLAB_KINDS; kind++)
        list_kind(planning, site, kind, order, cursor, &listing);
    listing.end = planning->listed_count;
    return listing;
}
