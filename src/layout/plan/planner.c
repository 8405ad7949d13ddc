#include "layout/planner.h"

#include "layout/plan/adopt.h"
#include "layout/plan/copy.h"
#include "layout/plan/frame.h"
#include "layout/plan/moves.h"
#include "layout/plan/thorough.h"
#include "layout/tags/regroup.h"

struct ag_planner {
    ag_layout *layout; /* the pump's */
    ag_heap *heap;
    bool has_copy;
    bool regroups; /* in this slice */
    ag_copy copy;
    ag_planning planning;
    ag_status
        status; /* of the slice; AG_PENDING if the copy or the holes were too far behind to plan */
    uint64_t last_old_window; /* of those that were there before it */
    ag_layout_move *moves;
    size_t move_capacity;
};

/* An earlier planner may have taken the notes of what has changed. */
static void note_everything(ag_layout *layout)
{
    for (uint32_t index = 0; index < layout->page_capacity; index++)
        if (layout->pages[index])
            ag_note_page_change(layout, index);
    for (uint32_t number = 1; number <= layout->store.last_number; number++)
        ag_store_change(&layout->store, number);
}

ag_status ag_planner_create(ag_layout *layout, bool own_copy, ag_planner **planner)
{
    ag_planner *made = ag_alloc_zeroed(ag_layout_heap(layout), sizeof *made);
    if (!made)
        return AG_OUT_OF_MEMORY;
    made->layout = made->planning.layout = layout;
    made->heap = ag_layout_heap(layout);
    made->has_copy = own_copy;
    layout->windows.count = 0;
    note_everything(layout);
    *planner = made;
    return AG_OK;
}

void ag_planner_trim(ag_planner *planner)
{
    ag_heap *heap = planner->heap;
    ag_planning *planning = &planner->planning;
    ag_free(heap, planning->moves, planning->move_capacity * sizeof *planning->moves);
    ag_free(heap, planning->listed, planning->listed_capacity * sizeof *planning->listed);
    ag_free(heap, planner->moves, planner->move_capacity * sizeof *planner->moves);
    planning->moves = NULL;
    planning->listed = NULL;
    planner->moves = NULL;
    planning->move_count = planning->move_capacity = planning->listed_capacity = 0;
    planner->move_capacity = 0;
}

void ag_planner_destroy(ag_planner *planner)
{
    if (!planner)
        return;
    ag_heap *heap = planner->heap;
    ag_copy_release(&planner->copy, heap);
    ag_planner_trim(planner);
    ag_free(heap, planner, sizeof *planner);
}

static bool is_turn_of_regrouping(const ag_planner *planner, bool thorough)
{
    return planner->layout->tags && !(thorough && planner->planning.compaction.slices_left) &&
           ag_regrouping_has_turn(planner->layout->tags, thorough);
}

bool ag_planner_has_work(const ag_planner *planner)
{
    ag_sort_pages(planner->layout);
    return planner->copy.is_behind || ag_copy_is_oversized(&planner->copy, planner->layout) ||
           ag_frame_has_work(&planner->planning, planner->layout) ||
           is_turn_of_regrouping(planner, false);
}

/* The caller says again, before the next plan, which adds wait. */
static void forget_waiting(ag_layout *layout)
{
    ag_demand *demand = &layout->history.demand;
    demand->waited_count = demand->waiting_count;
    demand->waiting_count = 0;
}

void ag_planner_prepare(ag_planner *planner, ag_plan_order order)
{
    planner->planning.order = order;
    planner->planning.order.most_moves = AG_MAX(order.most_moves, 1);
    planner->last_old_window = planner->planning.windows_opened;
    planner->status = AG_OK;
    /* A compaction would take holes that lag for a lack of room. */
    if (order.thorough && planner->layout->store.lag > AG_MOST_LAG) {
        planner->layout->store.lag_credit += AG_STEPS_OF_SLICE;
        ag_layout_tend(planner->layout);
        bool lags = planner->layout->store.lag > AG_MOST_LAG && !planner->layout->store.lag_credit;
        planner->status = lags ? AG_PENDING : AG_OK;
    }
    planner->regroups = planner->status == AG_OK && is_turn_of_regrouping(planner, order.thorough);
    if (!planner->has_copy || planner->status != AG_OK || planner->regroups)
        return;
    if (!ag_copy_send(&planner->copy, planner->layout))
        planner->status = AG_OUT_OF_MEMORY;
    planner->planning.layout = planner->copy.layout;
    forget_waiting(planner->layout);
}

static ag_status plan_slice(ag_planner *planner)
{
    ag_planning *planning = &planner->planning;
    ag_layout *layout = planning->layout;
    uint64_t budget = planning->order.thorough ? UINT64_MAX : planning->order.budget;
    planning->area_left = (int64_t)AG_MIN(budget, INT64_MAX / 2);
    planning->last_step = layout->store.work.steps + AG_STEPS_OF_SLICE;
    planning->move_count = 0;
    planning->shrink_to = 0;
    layout->store.lag_credit += planning->order.thorough ? AG_STEPS_OF_SLICE : 0;
    layout->out_of_memory = false;
    ag_sort_pages(layout);
    if (planning->order.thorough)
        ag_plan_thorough(planning);
    else
        ag_plan_frame(planning);
    if (!layout->out_of_memory &&
        AG_GROW(planner->heap, planner->moves, planner->move_capacity, planning->move_count))
        return AG_OK;
    ag_keep_moves(planning, 0);
    return AG_OUT_OF_MEMORY;
}

void ag_planner_run(ag_planner *planner)
{
    if (planner->regroups)
        return;
    if (planner->has_copy && planner->status == AG_OK)
        planner->status = ag_copy_receive(&planner->copy);
    if (planner->has_copy && planner->status == AG_OK)
        planner->status = plan_slice(planner);
}

/* The page may have been resized, or have had an add, since the plan was made. */
static void adopt_shrinking(ag_planner *planner)
{
    ag_layout *layout = planner->layout;
    ag_planning *planning = &planner->planning;
    const ag_layout *copy = planning->layout;
    if (!copy->shrink_goal && !layout->shrink_goal)
        return;
    bool is_same_page = layout->history.resizes == copy->history.resizes &&
                        layout->order.count == 1 && copy->order.count == 1 &&
                        layout->order.pages[0]->serial == copy->order.pages[0]->serial;
    layout->shrink_goal = is_same_page ? copy->shrink_goal : 0;
    if (!planning->shrink_to ||
        (is_same_page &&
         !ag_has_block_outside(layout, layout->order.pages[0], planning->shrink_to)))
        return;
    planning->shrink_to = 0;
    planning->next = planning->order.thorough ? AG_PLAN_AWAIT : planning->next;
}

void ag_planner_expect_refusal(ag_planner *planner)
{
    /* Its stages go on as if their moves were made. */
    if (planner->regroups)
        planner->status = AG_PENDING;
}

ag_status ag_planner_collect(ag_planner *planner, ag_layout_plan *plan)
{
    ag_planning *planning = &planner->planning;
    if (planner->regroups && planner->status == AG_OK)
        return ag_plan_regrouping(planner->layout->tags, planning->order, plan);
    if (!planner->has_copy && planner->status == AG_OK) {
        planner->status = plan_slice(planner);
        forget_waiting(planner->layout);
    }
    if (planner->status == AG_PENDING) {
        *plan = (ag_layout_plan){.moves = planner->moves, .next = AG_PLAN_MORE};
        return AG_OK;
    }
    if (planner->status != AG_OK)
        return planner->status;
    size_t count = planning->move_count;
    if (planner->has_copy) {
        planner->layout->out_of_memory = false;
        count = ag_adopt_plan(planner->layout, planning, planner->last_old_window, planner->moves);
        if (planner->layout->out_of_memory)
            return AG_OUT_OF_MEMORY;
        adopt_shrinking(planner);
    } else {
        for (size_t i = 0; i < count; i++)
            planner->moves[i] = planning->moves[i].move;
    }
    /* To cut the page takes holes that are up to date. */
    if (!planning->order.thorough && planner->layout->store.lag > 2 * AG_MOST_LAG)
        planning->shrink_to = 0;
    if (planning->order.thorough && planning->next == AG_PLAN_DONE &&
        is_turn_of_regrouping(planner, true))
        planning->next = AG_PLAN_AWAIT;
    ag_rect shrunk = planning->shrink_to ? ag_inset_rect(planning->shrink_to) : (ag_rect){0};
    *plan = (ag_layout_plan){planner->moves, count, planning->next, shrunk.width, shrunk.height};
    return AG_OK;
}
