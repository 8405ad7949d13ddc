/* What the caller has been asking for, which is the only guide to what it will ask for next. */
#ifndef AG_LAYOUT_DEMAND_H
#define AG_LAYOUT_DEMAND_H

#include "layout/free_space/row.h"

enum { AG_MAX_WAITING = 8, AG_MEAN_SCALE = 256 };

/* A period lasts until as much has been added as the pages hold. Only the last two are recalled. */
typedef struct ag_demand {
    ag_size largest; /* in the last two periods */
    ag_size tile;    /* a largest size that many have had; 0 if none */
    ag_size period_largest;
    uint32_t period_repeats; /* how many had that size */
    uint64_t period_added;
    uint32_t short_periods; /* not 0 if an add found no place lately */
    uint32_t tile_ticks;    /* not 0 for a few ticks after a tile was added */

    uint64_t added, removed; /* since the last tick */
    uint64_t changed;        /* all area added and removed before that */
    uint64_t turnover;       /* the area removed in a tick, averaged over the last few */
    uint32_t calm_ticks;     /* since anything was added or removed */
    uint64_t large_passing; /* the area of large, evictable adds, of which each tick forgets some */

    /* Means over the last few adds, times AG_MEAN_SCALE. */
    uint64_t mean_area;
    uint16_t mean_widths[AG_TALLEST_ROW + 1]; /* by height */
    uint32_t add_count;                       /* up to AG_MEAN_SCALE */

    ag_size waiting[AG_MAX_WAITING];
    size_t waiting_count, waited_count; /* for the next plan, and for the last */
    uint64_t waits_begun;
} ag_demand;

void ag_demand_add(ag_demand *demand, ag_size size);
void ag_demand_want(ag_demand *demand, ag_size size, bool waiting);
/* `capacity` is the area of the pages. */
void ag_demand_tick(ag_demand *demand, uint64_t capacity);

static inline bool ag_demand_counts_as_large(const ag_demand *demand, ag_size size)
{
    return ag_size_area(size) > ag_size_area(demand->largest) / 8;
}

#endif
