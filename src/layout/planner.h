/* Plans moves for a layout, a slice at a time: prepare, run, collect.
 *
 * The layout may change between the three calls. If the planner has its own copy, ag_planner_run()
 * may be called on another thread. Otherwise it does nothing, and the slice is planned on the
 * layout itself when it is collected. */
#ifndef AG_LAYOUT_PLANNER_H
#define AG_LAYOUT_PLANNER_H

#include "layout/layout.h"

typedef struct ag_planner ag_planner;

typedef struct ag_plan_order {
    uint64_t budget; /* a frame's moves have at most this area, unless there is only one */
    uint32_t most_moves;
    bool thorough; /* compact at any cost */
} ag_plan_order;

ag_status ag_planner_create(ag_layout *layout, bool own_copy, ag_planner **planner);
/* Before its layout. NULL is ignored. */
void ag_planner_destroy(ag_planner *planner);

/* Frees its lists, and so ends the last plan. Not between a prepare and its collect. */
void ag_planner_trim(ag_planner *planner);

/* False if a frame's plan would surely be empty. Not while the planner runs. */
bool ag_planner_has_work(const ag_planner *planner);
/* Passes on what has changed, or a slice of it if much has piled up. */
void ag_planner_prepare(ag_planner *planner, ag_plan_order order);
void ag_planner_run(ag_planner *planner);
/* Before collecting a plan that will be taken back. */
void ag_planner_expect_refusal(ag_planner *planner);
/* Starts the moves that still hold, and drops the others. The plan is valid until the next prepare.
 * To take a move back, free its destination and settle its source. */
ag_status ag_planner_collect(ag_planner *planner, ag_layout_plan *plan);

#endif
