/* What the caller has been asking for, which is the only guide to what it will ask for next. */
#ifndef AG_LAYOUT_DEMAND_H
#define AG_LAYOUT_DEMAND_H

#include "layout/inset.h"

enum { AG_MAX_WAITING = 4 };

/* An era lasts until as much has been added as the pages hold. All but the last two are forgotten.
 */
typedef struct ag_demand {
    ag_size largest; /* in the last two eras */
    ag_size tile;    /* a largest size that many have had; 0 if none */
    ag_size era_largest;
    uint32_t era_repeats; /* how many had that size */
    uint32_t short_eras;  /* not 0 if an add found no place lately */
    uint32_t tile_plans;  /* not 0 for a few plans after a tile was added */
    uint64_t turnover;    /* the area removed for each plan, averaged over the last few */
    uint64_t era_added;
    uint64_t added, removed; /* since the last plan */
    ag_size waiting[AG_MAX_WAITING];
    size_t waiting_count, waited_count; /* for the next plan, and for the last */
} ag_demand;

void ag_demand_add(ag_demand *demand, ag_size size);
/* Returns whether this is an add that waits, and did not before. */
bool ag_demand_want(ag_demand *demand, ag_size size, bool waiting);
/* Returns the area added and removed since the last call. `capacity` is that of the pages. */
uint64_t ag_demand_collect(ag_demand *demand, uint64_t capacity);

static inline bool ag_demand_counts_as_large(const ag_demand *demand, ag_size size)
{
    return ag_size_area(size) > ag_size_area(demand->largest) / 8;
}

#endif
