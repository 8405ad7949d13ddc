/* At the page cap an add fails unless its hole is there already, so holes are made ahead. */
#include "layout/planners.h"

#include "layout/moves.h"
#include "layout/windows.h"

static uint64_t free_area(const ag_layout *layout)
{
    uint64_t area = layout->capacity;
    for (size_t i = 0; i < layout->order_count; i++)
        area -= layout->order[i]->staying;
    return area;
}

/* Closes the windows that nobody waits for any more, and returns a bit for each add that has one.
 */
static uint32_t match_windows(ag_layout *layout)
{
    const ag_demand *demand = &layout->demand;
    uint32_t served = 0;
    for (size_t i = layout->window_count; i--;) {
        if (layout->windows[i].use != AG_FOR_WAITING)
            continue;
        ag_size size = ag_inset_size(layout->windows[i].site.place);
        size_t add = 0;
        while (add < demand->waiting_count &&
               (served >> add & 1 || !ag_size_equal(size, demand->waiting[add])))
            add++;
        if (add == demand->waiting_count)
            ag_close_window(layout, i);
        else
            served |= 1U << add;
    }
    return served;
}

static void close_headroom(ag_layout *layout)
{
    for (size_t i = layout->window_count; i--;)
        if (layout->windows[i].use == AG_FOR_HEADROOM)
            ag_close_window(layout, i);
}

void ag_serve_waiting(ag_layout *layout)
{
    const ag_demand *demand = &layout->demand;
    uint32_t served = match_windows(layout);
    if (!demand->waiting_count)
        return;
    close_headroom(layout);
    uint64_t room = free_area(layout);
    bool baffled = false;
    for (size_t i = 0; i < demand->waiting_count && layout->patience > 0; i++) {
        ag_survey survey = {
            .size = demand->waiting[i],
            .largest_evicted = UINT32_MAX,
            .dearest = 1024,
            .seeds = AG_MOST_SEEDS,
            .prospects = AG_MOST_PROSPECTS,
        };
        if (ag_size_area(survey.size) > room)
            continue;
        room -= ag_size_area(survey.size);
        if (served >> i & 1 || ag_open_window(layout, &survey, AG_FOR_WAITING))
            served |= 1U << i;
        else
            baffled = true;
    }
    /* The area is there but too scattered for any window, so gather it first. */
    if (baffled && !served) {
        layout->left.effort = AG_MAX(layout->left.effort, AG_FRAME_EFFORT / 2);
        ag_lift(layout, layout->order[layout->lift_turn++ % layout->order_count]);
    }
}

static size_t count_headroom(const ag_layout *layout, uint64_t *area)
{
    size_t count = 0;
    for (size_t i = 0; i < layout->window_count; i++)
        if (layout->windows[i].use == AG_FOR_HEADROOM) {
            *area += ag_inset_area(layout->windows[i].site.place);
            count++;
        }
    return count;
}

void ag_keep_holes_ready(ag_layout *layout)
{
    const ag_demand *demand = &layout->demand;
    uint64_t room = free_area(layout), kept = 0;
    if (!layout->crowded || room > layout->capacity * 0.35) {
        close_headroom(layout);
        return;
    }
    ag_survey survey = {
        .size = ag_size_area(demand->largest) > ag_size_area(demand->largest_before)
                    ? demand->largest
                    : demand->largest_before,
        .dearest = 6,
        .seeds = 64,
        .prospects = 4,
    };
    size_t count = count_headroom(layout, &kept);
    int shrinks = 0;
    if (!survey.size.width)
        return;
    while (count < 4 && layout->credit > 0 && ag_may_search(layout)) {
        uint32_t area = ag_size_area(survey.size);
        survey.largest_evicted = area * 1;
        if (count >= 100 && !shrinks)
            goto shrink;
        if (kept + area <= room * 0.6 && ag_open_window(layout, &survey, AG_FOR_HEADROOM)) {
            kept += area;
            count++;
            continue;
        }
    shrink:
        if (shrinks++ == 1)
            break;
        survey.size = (ag_size){survey.size.width - survey.size.width * 0.18,
                                survey.size.height - survey.size.height * 0.18};
    }
    if (layout->credit > 0 && (demand->short_eras || count < 4)) {
        layout->left.effort = AG_MAX(layout->left.effort, 10000);
        ag_tidy(layout, 4);
    }
}
