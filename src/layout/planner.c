#include "layout/planner.h"

#include "layout/moves.h"

struct ag_planner {
    ag_layout *layout;
    ag_plan_order order;
};

ag_status ag_planner_create(ag_layout *layout, bool own_copy, ag_planner **planner)
{
    (void)own_copy;
    *planner = ag_alloc_zeroed(ag_layout_heap(layout), sizeof **planner);
    if (!*planner)
        return AG_OUT_OF_MEMORY;
    (*planner)->layout = layout;
    return AG_OK;
}

void ag_planner_destroy(ag_planner *planner)
{
    if (planner)
        ag_free(ag_layout_heap(planner->layout), planner, sizeof *planner);
}

bool ag_planner_has_work(const ag_planner *planner)
{
    return planner->layout->order_count;
}

void ag_planner_prepare(ag_planner *planner, ag_plan_order order)
{
    planner->order = order;
}

/* There is no copy yet, so the plan is made when it is collected. */
void ag_planner_run(ag_planner *planner)
{
    (void)planner;
}

ag_status ag_planner_collect(ag_planner *planner, ag_layout_plan *plan)
{
    ag_layout *layout = planner->layout;
    ag_plan_order order = planner->order;
    ag_status status = order.thorough ? ag_layout_plan_thorough(layout, plan)
                                      : ag_layout_plan_frame(layout, order.budget, plan);
    if (status == AG_OK && order.thorough && plan->count)
        plan->next = AG_PLAN_AWAIT;
    return status;
}
