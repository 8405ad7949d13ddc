/* Makes plans out of the planners, and decides what they may spend. */
#include "layout/choose.h"
#include "layout/moves.h"
#include "layout/planners.h"
#include "layout/windows.h"

enum {
    MOST_QUIET_PLANS = 64, /* after so many without a change or a move, planning rests */
    MOST_CALM_PLANS = 24,  /* after so many without a change, no more adds are expected */
    SAVING_ROUNDS = 40,
    ALL_ROUNDS = 56,
};

static void end_era_if_due(ag_layout *layout)
{
    ag_demand *demand = &layout->demand;
    demand->era_area += demand->added;
    if (!demand->era_area || demand->era_area < layout->capacity)
        return;
    demand->era_area = 0;
    demand->largest_before = demand->largest;
    demand->largest = (ag_size){0};
    demand->short_eras -= demand->short_eras > 0;
}

static void earn(ag_layout *layout)
{
    ag_demand *demand = &layout->demand;
    int64_t capacity = (int64_t)layout->capacity,
            changed = (int64_t)(demand->added + demand->removed);
    layout->calm_plans = changed ? 0 : AG_MIN(layout->calm_plans + 1, MOST_CALM_PLANS);
    if (!changed)
        return;
    int64_t credit = layout->credit + (demand->short_eras ? changed * 0.9 : changed * 0.25);
    layout->credit = AG_MAX(AG_MIN(credit, capacity), -capacity);
    layout->patience = 8 * capacity;
    layout->quiet_plans = 0;
    end_era_if_due(layout);
    demand->added = demand->removed = 0;
}

static void begin(ag_layout *layout, ag_allowance allowance)
{
    layout->out_of_memory = false;
    layout->move_count = 0;
    layout->left = allowance;
    earn(layout);
    ag_sort_pages(layout);
}

static ag_status finish(ag_layout *layout, ag_layout_plan *plan)
{
    if (layout->out_of_memory) {
        ag_keep_moves(layout, 0);
        return AG_OUT_OF_MEMORY;
    }
    *plan = (ag_layout_plan){layout->moves, layout->move_count};
    layout->demand.waiting_count = 0;
    layout->quiet_plans =
        layout->move_count ? 0 : layout->quiet_plans + (layout->quiet_plans < MOST_QUIET_PLANS);
    return AG_OK;
}

ag_status ag_layout_plan_frame(ag_layout *layout, uint64_t budget, ag_layout_plan *plan)
{
    begin(layout, (ag_allowance){(int64_t)AG_MIN(budget, INT64_MAX), AG_FRAME_EFFORT, false});
    if (layout->window_count)
        ag_tend_windows(layout);
    if (layout->quiet_plans < MOST_QUIET_PLANS || layout->window_count)
        ag_serve_waiting(layout);
    if (layout->quiet_plans < MOST_QUIET_PLANS && !layout->demand.waiting_count &&
        !ag_evacuate(layout) && layout->calm_plans < MOST_CALM_PLANS)
        ag_keep_holes_ready(layout);
    return finish(layout, plan);
}

static void save_pages(ag_layout *layout)
{
    layout->evacuate_after = 0;
    bool area_allows = ag_evacuate(layout);
    /* The page may only have been marked as stuck, so that another is next. */
    if (area_allows && !layout->move_count)
        area_allows = ag_evacuate(layout);
    if (area_allows && !layout->move_count)
        ag_tidy(layout, SIZE_MAX);
}

static void gather_free_space(ag_layout *layout)
{
    ag_layout_page *emptiest = ag_drain_emptiest(layout);
    if (emptiest && !layout->move_count)
        ag_lift(layout, emptiest);
}

/* The two stages would undo each other's work, so each runs once, for a limited number of rounds.
 */
static uint32_t plan_round(ag_layout *layout, uint32_t round)
{
    if (round < SAVING_ROUNDS) {
        save_pages(layout);
        round = layout->move_count ? round : SAVING_ROUNDS;
    }
    if (round >= SAVING_ROUNDS && round < ALL_ROUNDS)
        gather_free_space(layout);
    return layout->move_count ? round + 1 : 0;
}

ag_status ag_layout_plan_thorough(ag_layout *layout, ag_layout_plan *plan)
{
    begin(layout, (ag_allowance){INT64_MAX / 2, INT64_MAX / 2, true});
    for (size_t i = layout->window_count; i--;)
        if (layout->windows[i].use != AG_FOR_GUEST || layout->thorough_round >= SAVING_ROUNDS)
            ag_close_window(layout, i);
    ag_tend_windows(layout);
    uint32_t next = layout->compact ? 0 : plan_round(layout, layout->thorough_round);
    if (!layout->out_of_memory) {
        layout->thorough_round = next;
        layout->compact = !layout->move_count;
    }
    return finish(layout, plan);
}

ag_status ag_layout_plan_transfer(ag_layout *layout, uint32_t from, uint32_t to,
                                  ag_layout_plan *plan)
{
    ag_layout_page *source = layout->pages[from], *target = layout->pages[to];
    if (source->staying > ag_page_area(target))
        return AG_FULL;
    begin(layout, (ag_allowance){INT64_MAX / 2, INT64_MAX / 2, true});
    while (layout->window_count)
        ag_close_window(layout, 0);
    bool done = ag_transfer(layout, source, target);
    return !done && !layout->out_of_memory ? AG_FULL : finish(layout, plan);
}
