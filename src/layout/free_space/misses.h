/* The last four sizes that were found not to fit somewhere. Nothing larger fits there either. */
#ifndef AG_LAYOUT_MISSES_H
#define AG_LAYOUT_MISSES_H

#include "layout/free_space/scan.h"

/* A lane each, as AG_SPAN + 1 less the side, so that zero is none. */
typedef struct ag_misses {
    uint64_t widths, heights;
} ag_misses;

/* The sign bit of each lane whose size is no larger than `size`. */
static inline uint64_t ag_misses_within(const ag_misses *misses, ag_size size)
{
    return (misses->widths + (uint64_t)(size.width - 1) * AG_LANE_ONES) &
           (misses->heights + (uint64_t)(size.height - 1) * AG_LANE_ONES) & AG_LANE_SIGNS;
}

/* Drops the oldest size, unless there is a lane that has been refuted. */
static inline void ag_misses_add(ag_misses *misses, ag_size size)
{
    uint64_t unused = (misses->widths - AG_LANE_ONES) & ~misses->widths & AG_LANE_SIGNS;
    uint64_t shifted = unused ^ (unused - 1); /* the lanes up to the first unused one */
    misses->widths ^=
        (misses->widths ^ (misses->widths << 16 | (uint64_t)(AG_SPAN + 1 - size.width))) & shifted;
    misses->heights ^=
        (misses->heights ^ (misses->heights << 16 | (uint64_t)(AG_SPAN + 1 - size.height))) &
        shifted;
}

/* Grows `size` until it misses here too. `lanes` is not 0. */
static inline ag_size ag_misses_widen(const ag_misses *misses, uint64_t lanes, ag_size size)
{
    int lane = (int)ag_lowest_bit(lanes) / 16;
    return (ag_size){AG_MAX(size.width, AG_SPAN + 1 - ag_inset_lane(misses->widths, lane)),
                     AG_MAX(size.height, AG_SPAN + 1 - ag_inset_lane(misses->heights, lane))};
}

/* There is now a hole of this size. */
static inline void ag_misses_refute(ag_misses *misses, ag_size hole)
{
    misses->widths &= ~((ag_misses_within(misses, hole) >> 15) * 0xffff);
}

#endif
