/* The state of planning: the slice that is being made, and what one plan leaves to the next. */
#ifndef AG_LAYOUT_PLANNING_H
#define AG_LAYOUT_PLANNING_H

#include "layout/place/search.h"
#include "layout/planner.h"

enum { AG_STEPS_OF_SLICE = 24000 };

typedef struct ag_planned_move {
    ag_layout_move move;
    ag_site from;
    ag_search search; /* that found its place; of size 0 if no other place will do */
    bool in_row;
} ag_planned_move;

typedef enum ag_thorough_stage {
    AG_NOT_COMPACTING,
    AG_EVACUATING,
    AG_TIDYING,
    AG_SHRINKING,
    AG_DRAINING,
    AG_LIFTING,
    AG_CLEARING_SQUARE,
} ag_thorough_stage;

/* A thorough compaction. A round is the slices between two waits for moves to land. */
typedef struct ag_thorough_state {
    ag_thorough_stage stage;
    uint32_t rounds;   /* of this stage */
    uint32_t tidyings; /* of the whole atlas */
    size_t round_moves;
    uint32_t squares;        /* that it has tried to clear */
    uint64_t unvisited;      /* slabs that this round has yet to look at */
    uint64_t slices_left;    /* 0 if none is under way */
    uint64_t caller_changes; /* when it began */
    bool must_wait;          /* at the end of this round */
    bool has_restarted;
} ag_thorough_state;

/* Attempts to make the growing page smaller. */
typedef struct ag_shrinking {
    ag_size least;      /* that the blocks have been found to need, in this attempt */
    uint32_t too_small; /* an area that was tried in it */
    uint32_t idle_plans;
    ag_slab_cursor next_listed[2];
    uint64_t resizes; /* before it */
    /* Of the attempts since then that got nowhere, and of the last. */
    uint32_t failures, failed_staying;
    uint64_t failed_at, failed_events;
} ag_shrinking;

typedef struct ag_planning {
    ag_layout *layout; /* the planner's copy, if it has one */
    ag_plan_order order;
    int64_t area_left;
    uint64_t last_step;
    ag_planned_move *moves;
    size_t move_count, move_capacity;
    ag_plan_next next;
    ag_inset shrink_to; /* 0 unless the growing page should be cut now */
    uint64_t *listed;   /* a stack of listings; each item is a sort key above a block */
    size_t listed_count, listed_capacity;

    /* Changes earn these and moves spend them, so an atlas that stops changing stops moving. */
    int64_t credit;         /* for speculative moves */
    int64_t waiting_credit; /* for moves on behalf of adds that wait */
    struct {
        uint64_t changed, waits_begun, events;
    } seen;                          /* of the layout's history */
    uint32_t quiet_plans;            /* since anything happened */
    uint64_t evacuate_after;         /* an amount of freed area */
    uint32_t plans_avoiding_retired; /* after a window waited in vain for such blocks to go */
    uint64_t windows_opened;
    struct {
        uint32_t survey, tidy, lift;
    } turns;       /* spread bounded searches over all pages and slabs */
    int lift_line; /* what lies below it has been lifted; 0 before the start */
    ag_shrinking shrinking;
    ag_thorough_state compaction;
    uint64_t compact_events; /* one more than when a compaction last ended */
} ag_planning;

static inline bool ag_has_steps_left(const ag_planning *planning)
{
    return planning->layout->store.work.steps < planning->last_step;
}

/* Lets the slice run over, if it has less than one part in `parts` left. */
static inline void ag_keep_share_of_slice(ag_planning *planning, uint32_t parts)
{
    uint64_t last_step = planning->layout->store.work.steps + AG_STEPS_OF_SLICE / parts;
    planning->last_step = AG_MAX(planning->last_step, last_step);
}

static inline bool ag_budget_allows(const ag_planning *planning, uint32_t area)
{
    return !planning->move_count ||
           (area <= planning->area_left && planning->move_count < planning->order.most_moves);
}

/* Whether a search that may come to nothing can still be started. */
static inline bool ag_may_search(const ag_planning *planning)
{
    return ag_has_steps_left(planning) && ag_budget_allows(planning, 1) &&
           !planning->layout->out_of_memory;
}

#endif
