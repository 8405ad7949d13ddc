#include "layout/plan/frame.h"

#include "layout/plan/clearing.h"
#include "layout/plan/evacuate.h"
#include "layout/plan/headroom.h"
#include "layout/plan/shrink.h"

enum { MOST_QUIET_PLANS = 64 }; /* after so many without any event at all, planning rests */

/* Credit, for each hundred cells added or removed. */
enum { CREDIT = 25, CREDIT_WHEN_SHORT = 90 };
/* Credit for adds that wait, in areas of the atlas. */
enum { WAITING_CREDIT = 4 };

static bool has_news(const ag_planning *planning, const ag_history *history)
{
    return planning->seen.changed != history->demand.changed ||
           planning->seen.waits_begun != history->demand.waits_begun ||
           planning->seen.events != history->events;
}

bool ag_frame_has_work(const ag_planning *planning, const ag_layout *layout)
{
    const ag_demand *demand = &layout->history.demand;
    if (demand->waiting_count || demand->waited_count || layout->shrink_goal ||
        ag_may_shrink(planning, layout))
        return true;
    return (planning->quiet_plans < MOST_QUIET_PLANS || has_news(planning, &layout->history)) &&
           (layout->windows.count ||
            (ag_may_evacuate(planning, layout, false) && !ag_leaves_pages_to_regrouping(layout)) ||
            ag_wants_headroom(layout));
}

static void earn(ag_planning *planning)
{
    const ag_history *history = &planning->layout->history;
    const ag_demand *demand = &history->demand;
    int64_t most = (int64_t)planning->layout->order.area;
    uint64_t unseen = demand->changed - AG_MIN(planning->seen.changed, demand->changed);
    int64_t changed = (int64_t)AG_MIN(unseen, 8 * (uint64_t)most);
    planning->credit += changed * (demand->short_periods ? CREDIT_WHEN_SHORT : CREDIT) / 100;
    planning->credit = AG_MAX(AG_MIN(planning->credit, most), -most);
    if (changed || planning->seen.waits_begun != demand->waits_begun)
        planning->waiting_credit = WAITING_CREDIT * most;
    if (has_news(planning, history))
        planning->quiet_plans = 0;
    planning->seen.changed = demand->changed;
    planning->seen.waits_begun = demand->waits_begun;
    planning->seen.events = history->events;
}

static void plan_ahead(ag_planning *planning)
{
    size_t moves = planning->move_count;
    if (!ag_leaves_pages_to_regrouping(planning->layout))
        ag_evacuate(planning);
    if (planning->move_count == moves)
        ag_keep_headroom(planning);
}

void ag_plan_frame(ag_planning *planning)
{
    ag_layout *layout = planning->layout;
    earn(planning);
    bool shrinks = ag_may_shrink(planning, layout),
         rests = planning->quiet_plans >= MOST_QUIET_PLANS;
    if (!shrinks)
        layout->shrink_goal = 0;
    uint32_t served = ag_review_windows(layout);
    ag_tend_windows(planning);
    if (shrinks)
        ag_shrink(planning);
    else if (!rests && layout->history.demand.waiting_count)
        ag_serve_waiting(planning, served);
    else if (!rests)
        plan_ahead(planning);
    planning->quiet_plans = planning->move_count ? 0 : planning->quiet_plans + !rests;
    planning->next = AG_PLAN_DONE;
}
