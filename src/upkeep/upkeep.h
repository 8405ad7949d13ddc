/* The work that follows the size of the atlas: planning moves and choosing what to evict. It is
 * done one bounded slice at a time, on a thread of its own if the atlas has threads.
 *
 *     IDLE --start: the owner--> RUNNING --run: upkeep--> DONE --finish: the owner--> IDLE
 *
 * Everything here belongs to upkeep while it is RUNNING, and otherwise to the owner, so neither
 * ever waits for the other. Upkeep reads only that, the words of use and snapshots. What it finds
 * may be out of date by the time it is DONE, so the owner checks each move and each victim. */
#ifndef AG_UPKEEP_UPKEEP_H
#define AG_UPKEEP_UPKEEP_H

#include "cache/victims.h"
#include "layout/planner.h"
#include "space/space.h"

typedef enum ag_upkeep_phase { AG_UPKEEP_IDLE, AG_UPKEEP_RUNNING, AG_UPKEEP_DONE } ag_upkeep_phase;

/* What a slice is to do. */
typedef struct ag_upkeep_order {
    uint64_t frame;
    bool plans;
    ag_plan_order plan;
    size_t victims;     /* how many are wanted */
    size_t blank_slots; /* how many to search for evictable sprites without area... */
    uint64_t blank_age; /* ...that have not been used for so long */
} ag_upkeep_order;

typedef struct ag_victim_list {
    ag_victim *items;
    size_t count, capacity;
} ag_victim_list;

typedef struct ag_upkeep {
    _Atomic(ag_upkeep_phase) phase;
    ag_heap *heap;
    const ag_uses *uses;
    const ag_mapping *mapping;
    ag_upkeep_order order;

    ag_planner *planner;
    ag_victims candidates;
    ag_victim_list victims, blanks; /* what the slice has found */
    uint32_t next_blank_slot;
    bool ended_blank_search;
} ag_upkeep;

/* After a failure it must still be released. */
ag_status ag_upkeep_init(ag_upkeep *upkeep, const ag_space *space, const ag_uses *uses);
/* It is not running, or never will. */
void ag_upkeep_release(ag_upkeep *upkeep);
const char *ag_upkeep_validate(const ag_upkeep *upkeep);

void ag_upkeep_start(ag_upkeep *upkeep, ag_upkeep_order order);
/* Returns false if no slice had been started. */
bool ag_upkeep_run(ag_upkeep *upkeep);
/* Gives the moves that still hold, if the order was to plan. `victims` and `blanks` stay valid. */
ag_status ag_upkeep_finish(ag_upkeep *upkeep, ag_layout_plan *plan);

static inline ag_upkeep_phase ag_upkeep_phase_of(const ag_upkeep *upkeep)
{
    /* [upkeep] At least acquire; pairs with the stores in ag_upkeep_start() and ag_upkeep_run(). */
    return atomic_load(&upkeep->phase);
}

#endif
