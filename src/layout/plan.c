/* Makes plans out of the planners, and decides what they may spend. */
#include "layout/moves.h"
#include "layout/planners.h"
#include "layout/windows.h"

enum {
    MOST_CALM_PLANS = 24,  /* after so many without an add or a remove, no more are expected */
    MOST_QUIET_PLANS = 64, /* after so many without any event at all, planning rests */
    SAVING_ROUNDS = 40,
    ALL_ROUNDS = 56,
    MOST_TIDYINGS = 3, /* of a whole atlas, in one compaction */
};

/* Credit, for each hundred cells added or removed. */
enum { CREDIT = 25, CREDIT_WHEN_SHORT = 90 };

static const ag_allowance without_limit = {INT64_MAX / 2, INT64_MAX / 2, .thorough = true};

static void earn(ag_layout *layout)
{
    int64_t changed = (int64_t)ag_demand_collect(&layout->demand, layout->capacity);
    layout->calm_plans = changed ? 0 : AG_MIN(layout->calm_plans + 1, MOST_CALM_PLANS);
    if (!changed)
        return;
    int64_t most = (int64_t)layout->capacity;
    layout->credit += changed * (layout->demand.short_eras ? CREDIT_WHEN_SHORT : CREDIT) / 100;
    layout->credit = AG_MAX(AG_MIN(layout->credit, most), -most);
    ag_renew_patience(layout);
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
    *plan = (ag_layout_plan){.moves = layout->moves, .count = layout->move_count};
    layout->demand.waited_count = layout->demand.waiting_count;
    layout->demand.waiting_count = 0;
    layout->quiet_plans = plan->count ? 0 : AG_MIN(layout->quiet_plans + 1, MOST_QUIET_PLANS);
    return AG_OK;
}

static void plan_ahead(ag_layout *layout)
{
    size_t moves = layout->move_count;
    ag_evacuate(layout);
    if (layout->move_count == moves && layout->calm_plans < MOST_CALM_PLANS)
        ag_keep_holes_ready(layout);
}

ag_status ag_layout_plan_frame(ag_layout *layout, uint64_t budget, ag_layout_plan *plan)
{
    begin(layout,
          (ag_allowance){(int64_t)AG_MIN(budget, INT64_MAX / 2), .effort = AG_EFFORT_OF_FRAME});
    uint32_t served = ag_review_windows(layout);
    ag_tend_windows(layout);
    if (layout->quiet_plans < MOST_QUIET_PLANS && layout->demand.waiting_count)
        ag_serve_waiting(layout, served);
    else if (layout->quiet_plans < MOST_QUIET_PLANS)
        plan_ahead(layout);
    return finish(layout, plan);
}

static void save_pages(ag_layout *layout)
{
    if (!ag_evacuate(layout) || layout->move_count)
        return;
    /* The page may have been found stuck, so that another is now the last. */
    ag_sort_pages(layout);
    if (ag_evacuate(layout) && !layout->move_count && layout->thorough_tidyings < MOST_TIDYINGS) {
        layout->thorough_tidyings++;
        ag_tidy(layout, SIZE_MAX);
    }
}

static void gather_free_space(ag_layout *layout)
{
    ag_layout_page *emptiest = ag_drain_emptiest(layout);
    if (emptiest && !layout->move_count)
        ag_lift(layout, emptiest);
}

/* The two stages would undo each other's work, so each runs once, for a limited number of rounds.
 * Returns the next round. */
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
    begin(layout, without_limit);
    for (size_t i = layout->window_count; i--;)
        if (layout->windows[i].use != AG_FOR_GUEST || layout->thorough_round >= SAVING_ROUNDS)
            ag_close_window(layout, i);
    ag_tend_windows(layout);
    uint32_t next = layout->compact ? 0 : plan_round(layout, layout->thorough_round);
    if (!layout->out_of_memory) {
        layout->thorough_round = next;
        layout->thorough_tidyings = next ? layout->thorough_tidyings : 0;
        layout->compact = !layout->move_count;
    }
    return finish(layout, plan);
}

ag_status ag_layout_plan_transfer(ag_layout *layout, uint32_t from, uint32_t to,
                                  ag_layout_plan *plan)
{
    if (layout->pages[from]->staying > ag_page_area(layout->pages[to]))
        return AG_FULL;
    begin(layout, without_limit);
    while (layout->window_count)
        ag_close_window(layout, 0);
    bool done = ag_transfer(layout, layout->pages[from], layout->pages[to]);
    return done || layout->out_of_memory ? finish(layout, plan) : AG_FULL;
}
