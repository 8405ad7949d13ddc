/* A rectangle as its distances from the four edges of the largest page, in one word.
 *
 * In this form every side behaves alike: an intersection is the larger of each pair of lanes, and
 * one rectangle holds another if none of its lanes is larger. A lane needs 15 bits, which leaves
 * the sixteenth to catch a borrow, so that all four are compared by one subtraction. */
#ifndef AG_LAYOUT_INSET_H
#define AG_LAYOUT_INSET_H

#include "base/geometry.h"
#include "platform/lanes.h"

typedef uint64_t ag_inset;

typedef struct ag_size {
    int width, height;
} ag_size;

/* A side's opposite is `side ^ 2`. */
enum { AG_LEFT, AG_TOP, AG_RIGHT, AG_BOTTOM, AG_SIDES };
enum { AG_SPAN = AG_MAX_PAGE_SIDE };

/* Holds no rectangle, and adds nothing to a join. */
#define AG_NOWHERE (~AG_LANE_SIGNS)

static inline ag_inset ag_inset_at(int x, int y, int width, int height)
{
    return (uint64_t)x | (uint64_t)y << 16 | (uint64_t)(AG_SPAN - x - width) << 32 |
           (uint64_t)(AG_SPAN - y - height) << 48;
}

static inline int ag_inset_lane(ag_inset inset, int side)
{
    return ag_lane(inset, side);
}

static inline uint64_t ag_lane_mask(int side)
{
    return UINT64_C(0xffff) << 16 * side;
}

/* A set of sides is their lanes' sign bits. */
static inline bool ag_has_side(uint64_t sides, int side)
{
    return sides >> (16 * side + 15) & 1;
}

static inline uint64_t ag_opposite_sides(uint64_t lanes)
{
    return lanes << 32 | lanes >> 32;
}

static inline ag_inset ag_inset_with(ag_inset inset, int side, int lane)
{
    return (inset & ~ag_lane_mask(side)) | (uint64_t)lane << 16 * side;
}

/* Along the axis of `side`. */
static inline int ag_inset_length(ag_inset inset, int side)
{
    return AG_SPAN - ag_inset_lane(inset, side) - ag_inset_lane(inset, side ^ 2);
}

static inline int ag_inset_width(ag_inset inset)
{
    return ag_inset_length(inset, AG_LEFT);
}

static inline int ag_inset_height(ag_inset inset)
{
    return ag_inset_length(inset, AG_TOP);
}

static inline uint32_t ag_inset_area(ag_inset inset)
{
    return (uint32_t)(ag_inset_width(inset) * ag_inset_height(inset));
}

static inline ag_size ag_inset_size(ag_inset inset)
{
    return (ag_size){ag_inset_width(inset), ag_inset_height(inset)};
}

static inline uint32_t ag_size_area(ag_size size)
{
    return (uint32_t)(size.width * size.height);
}

static inline ag_size ag_size_turned(ag_size size)
{
    return (ag_size){size.height, size.width};
}

/* The least size that is more than one part in `parts` of each side. */
static inline ag_size ag_size_part(ag_size size, int parts)
{
    return (ag_size){1 + size.width / parts, 1 + size.height / parts};
}

static inline bool ag_size_equal(ag_size a, ag_size b)
{
    return a.width == b.width && a.height == b.height;
}

static inline bool ag_size_holds(ag_size outer, ag_size inner)
{
    return outer.width >= inner.width && outer.height >= inner.height;
}

/* The coordinate of a side: the first cell for the left and top, one past the last otherwise. */
static inline int ag_inset_edge(ag_inset inset, int side)
{
    return side < AG_RIGHT ? ag_inset_lane(inset, side) : AG_SPAN - ag_inset_lane(inset, side);
}

static inline ag_rect ag_inset_rect(ag_inset inset)
{
    return (ag_rect){(uint32_t)ag_inset_lane(inset, AG_LEFT),
                     (uint32_t)ag_inset_lane(inset, AG_TOP), (uint32_t)ag_inset_width(inset),
                     (uint32_t)ag_inset_height(inset)};
}

/* Where `size` starts in a corner of `inset`. Bit 0 of `corner` is right, and bit 1 is bottom. */
static inline int ag_corner_x(ag_inset inset, ag_size size, int corner)
{
    return (corner & 1) ? ag_inset_edge(inset, AG_RIGHT) - size.width
                        : ag_inset_edge(inset, AG_LEFT);
}

static inline int ag_corner_y(ag_inset inset, ag_size size, int corner)
{
    return (corner & 2) ? ag_inset_edge(inset, AG_BOTTOM) - size.height
                        : ag_inset_edge(inset, AG_TOP);
}

/* The sign bit of each side on which `a` reaches further than `b`. */
static inline uint64_t ag_inset_beyond(ag_inset a, ag_inset b)
{
    return ag_lanes_at_most(b, a) ^ AG_LANE_SIGNS;
}

static inline bool ag_inset_holds(ag_inset outer, ag_inset inner)
{
    return ag_lanes_at_most(outer, inner) == AG_LANE_SIGNS;
}

/* The rectangle turned inside out: whatever holds this overlaps `inset`. */
static inline ag_inset ag_inset_inverse(ag_inset inset)
{
    return ~ag_opposite_sides(inset) & ~AG_LANE_SIGNS;
}

/* Whatever holds this overlaps `inset` or touches it, if only at a corner. */
static inline ag_inset ag_inset_halo(ag_inset inset)
{
    uint64_t lanes = ag_inset_inverse(inset) + AG_LANE_ONES;
    return lanes - ((lanes & AG_LANE_SIGNS) >> 15);
}

static inline bool ag_inset_overlap(ag_inset a, ag_inset b)
{
    return ag_inset_holds(a, ag_inset_inverse(b));
}

/* The intersection, if they overlap. */
static inline ag_inset ag_inset_meet(ag_inset a, ag_inset b)
{
    return ag_lanes_max(a, b);
}

/* The smallest rectangle around both. */
static inline ag_inset ag_inset_join(ag_inset a, ag_inset b)
{
    return ag_lanes_min(a, b);
}

static inline ag_inset ag_inset_of(ag_rect rect)
{
    return ag_inset_at((int)rect.x, (int)rect.y, (int)rect.width, (int)rect.height);
}

/* The part of `whole` that lies past one side of `inner`. There must be such a part. */
static inline ag_inset ag_inset_past(ag_inset whole, ag_inset inner, int side)
{
    return ag_inset_with(whole, side ^ 2, AG_SPAN - ag_inset_lane(inner, side));
}

#endif
