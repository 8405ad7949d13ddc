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

#include "cache/room.h"
#include "cache/sweep.h"
#include "layout/planner.h"
#include "space/space.h"

typedef enum ag_upkeep_phase { AG_UPKEEP_IDLE, AG_UPKEEP_RUNNING, AG_UPKEEP_DONE } ag_upkeep_phase;

/* What a slice is to do. */
typedef struct ag_upkeep_order {
    uint64_t frame;
    bool plans;
    ag_plan_order plan;
    size_t victims, victims_in_stock; /* how many of the oldest are wanted, and there already */
    size_t sweeps;                    /* how many victims the sweep may find */
    bool searches;                    /* for room */
    bool releases_lists;
} ag_upkeep_order;

typedef struct ag_upkeep {
    _Atomic(ag_upkeep_phase) phase;
    ag_heap *heap;
    const ag_uses *uses;
    const ag_mapping *mapping;
    ag_upkeep_order order;
    bool compaction_rests; /* the owner's: no slice of it is to be started just now */

    ag_planner *planner;
    ag_victims candidates;
    ag_sweep sweep;
    ag_victim_list victims, swept; /* what the slice has found */
    ag_room_search *room;          /* NULL until it is needed */
} ag_upkeep;

/* After a failure it must still be released. */
ag_status ag_upkeep_init(ag_upkeep *upkeep, const ag_space *space, const ag_uses *uses);
/* It is not running, or never will. */
void ag_upkeep_release(ag_upkeep *upkeep);
const char *ag_upkeep_validate(const ag_upkeep *upkeep);

/* Of victims and sprites: memory that is worth keeping only while sprites are being evicted. */
bool ag_upkeep_has_lists(const ag_upkeep *upkeep);
void ag_upkeep_release_lists(ag_upkeep *upkeep);

void ag_upkeep_start(ag_upkeep *upkeep, ag_upkeep_order order);
/* Returns false if no slice had been started. */
bool ag_upkeep_run(ag_upkeep *upkeep);
/* Gives the moves that still hold, if the order was to plan. What else it found stays valid. */
ag_status ag_upkeep_finish(ag_upkeep *upkeep, ag_layout_plan *plan);

static inline ag_upkeep_phase ag_upkeep_phase_of(const ag_upkeep *upkeep)
{
    /* [upkeep] At least acquire; pairs with the stores in ag_upkeep_start() and ag_upkeep_run(). */
    return atomic_load(&upkeep->phase);
}

#endif
