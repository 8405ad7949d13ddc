#ifndef AG_BASE_GEOMETRY_H
#define AG_BASE_GEOMETRY_H

#include "atlasgate/base.h"

#define AG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define AG_MAX(a, b) ((a) > (b) ? (a) : (b))
/* For the members of a desc, where zero asks for the default. */
#define AG_OR(value, fallback) ((value) ? (value) : (fallback))

/* A rectangle known to lie on a page, in half the memory. */
typedef struct ag_box {
    uint16_t x, y, width, height;
} ag_box;

static inline ag_box ag_box_of(ag_rect rect)
{
    return (ag_box){(uint16_t)rect.x, (uint16_t)rect.y, (uint16_t)rect.width,
                    (uint16_t)rect.height};
}

static inline ag_rect ag_rect_of(ag_box box)
{
    return (ag_rect){box.x, box.y, box.width, box.height};
}

static inline uint64_t ag_rect_area(ag_rect rect)
{
    return (uint64_t)rect.width * rect.height;
}

static inline bool ag_rect_equal(ag_rect a, ag_rect b)
{
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

static inline bool ag_rect_is_zero(ag_rect rect)
{
    return (rect.x | rect.y | rect.width | rect.height) == 0;
}

/* Safe for any numbers. An empty rectangle is inside nothing. */
static inline bool ag_rect_inside(ag_rect inner, ag_rect outer)
{
    return inner.width && inner.height && inner.x >= outer.x && inner.y >= outer.y &&
           (uint64_t)inner.x + inner.width <= (uint64_t)outer.x + outer.width &&
           (uint64_t)inner.y + inner.height <= (uint64_t)outer.y + outer.height;
}

static inline bool ag_size_fits(uint32_t width, uint32_t height, bool may_turn, uint32_t room_width,
                                uint32_t room_height)
{
    return (width <= room_width && height <= room_height) ||
           (may_turn && height <= room_width && width <= room_height);
}

static inline bool ag_box_overlap(ag_box a, ag_box b)
{
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height &&
           b.y < a.y + a.height;
}

enum { AG_PARTS_AROUND = 4 };

/* Writes the parts of `whole` outside `hole`, and returns how many. `hole` overlaps `whole`, or is
 * empty and at its first corner. */
static inline size_t ag_cut_around(ag_rect whole, ag_rect hole, ag_rect *parts)
{
    uint32_t end_x = whole.x + whole.width, end_y = whole.y + whole.height;
    uint32_t left = AG_MAX(hole.x, whole.x), right = AG_MIN(hole.x + hole.width, end_x);
    uint32_t top = AG_MAX(hole.y, whole.y), bottom = AG_MIN(hole.y + hole.height, end_y);
    const ag_rect all[AG_PARTS_AROUND] = {
        {whole.x, whole.y, whole.width, top - whole.y},
        {whole.x, top, left - whole.x, bottom - top},
        {right, top, end_x - right, bottom - top},
        {whole.x, bottom, whole.width, end_y - bottom},
    };
    size_t count = 0;
    for (size_t at = 0; at < AG_PARTS_AROUND; at++)
        if (ag_rect_area(all[at]))
            parts[count++] = all[at];
    return count;
}

static inline uint32_t ag_divide_up(uint32_t value, uint32_t unit)
{
    return (value + unit - 1) / unit;
}

static inline uint32_t ag_round_up(uint32_t value, uint32_t unit)
{
    return ag_divide_up(value, unit) * unit;
}

#endif
