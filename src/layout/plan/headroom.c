#include "layout/plan/headroom.h"

#include "layout/plan/clearing.h"
#include "layout/plan/tidy.h"

enum {
    WINDOWS = 4,
    TILE_WINDOWS = 12,       /* tiles come in bursts, and their windows waste nothing */
    PERCENT_IN_WINDOWS = 60, /* of the free area */
    PERCENT_IN_TILE_WINDOWS = 90,
    PERCENT_OF_SIDE_TO_SETTLE_FOR = 82,
    TIDIED_SLABS = 16,
    MOST_CALM_TICKS = 24, /* after so many without an add or a remove, no more are expected */
};

/* Below the cap a miss only opens a page. That is worth some work to avoid if the atlas has never
 * been so large, and if a few strays are all that is in the way, as they are on a grid of tiles. */
static bool tiles_near_record(const ag_layout *layout)
{
    const ag_demand *demand = &layout->history.demand;
    if (!layout->order.count || layout->order.count < layout->history.most_pages ||
        !ag_size_equal(demand->largest, demand->tile))
        return false;
    uint64_t page_area = ag_page_area(layout->order.pages[0]);
    return ag_size_area(demand->tile) >= page_area / 32 && ag_free_area(layout) < page_area * 3 / 2;
}

static bool headroom_is_of_use(const ag_layout *layout, const ag_window *window)
{
    uint32_t own = ag_inset_area(window->place),
             wanted = ag_size_area(layout->history.demand.largest);
    return (layout->crowded || tiles_near_record(layout)) &&
           !layout->history.demand.waiting_count && own >= wanted / 2 && own / 2 <= wanted;
}

/* Gives the window to the first add of its size that has no bit in `served` yet. */
static bool match_waiting(const ag_demand *demand, const ag_window *window, uint32_t *served)
{
    for (size_t add = 0; add < demand->waiting_count; add++)
        if (!(*served >> add & 1) &&
            ag_size_equal(ag_inset_size(window->place), demand->waiting[add])) {
            *served |= 1U << add;
            return true;
        }
    return false;
}

uint32_t ag_review_windows(ag_layout *layout)
{
    uint32_t served = 0;
    for (size_t i = layout->windows.count; i--;) {
        const ag_window *window = &layout->windows.items[i];
        if ((window->use == AG_FOR_HEADROOM && !headroom_is_of_use(layout, window)) ||
            (window->use == AG_FOR_WAITING &&
             !match_waiting(&layout->history.demand, window, &served)))
            ag_close_window(layout, i);
    }
    return served;
}

void ag_serve_waiting(ag_planning *planning, uint32_t served)
{
    ag_layout *layout = planning->layout;
    const ag_demand *demand = &layout->history.demand;
    uint64_t room = ag_free_area(layout);
    bool found_no_window = false;
    for (size_t i = 0; i < demand->waiting_count && planning->waiting_credit > 0; i++) {
        ag_survey survey = {
            .size = demand->waiting[i],
            .most = {AG_MOST_SEEDS, .slides = 4, .candidates = AG_MOST_CANDIDATES, .cost = 1024},
            .largest_displaced = UINT32_MAX,
        };
        if (ag_size_area(survey.size) > room)
            continue;
        room -= ag_size_area(survey.size);
        if (served >> i & 1 || ag_open_window(planning, &survey, AG_FOR_WAITING))
            served |= 1U << i;
        else
            found_no_window = true;
    }
    /* The area is there but too scattered for any window, so gather it first. */
    if (found_no_window && !served) {
        ag_keep_share_of_slice(planning, 2);
        planning->turns.lift +=
            ag_lift(planning, layout->order.pages[planning->turns.lift % layout->order.count]);
    }
}

typedef struct headroom {
    size_t windows;
    uint64_t area;
} headroom;

static headroom measure_headroom(const ag_layout *layout)
{
    headroom kept = {0};
    for (size_t i = 0; i < layout->windows.count; i++)
        if (layout->windows.items[i].use == AG_FOR_HEADROOM) {
            kept.windows++;
            kept.area += ag_inset_area(layout->windows.items[i].place);
        }
    return kept;
}

static void open_windows(ag_planning *planning, ag_size size, bool on_grid)
{
    const ag_layout *layout = planning->layout;
    ag_survey survey = {
        .size = size,
        .most = {.seeds = layout->crowded ? 64 : 8, .slides = 3, .candidates = 4, .cost = 6},
        .snug = !on_grid,
        .largest_displaced = ag_size_area(size),
        .on_grid = on_grid,
    };
    uint64_t most_area =
        ag_free_area(layout) * (on_grid ? PERCENT_IN_TILE_WINDOWS : PERCENT_IN_WINDOWS) / 100;
    for (;;) {
        headroom kept = measure_headroom(layout);
        if (kept.windows >= (on_grid ? TILE_WINDOWS : WINDOWS) ||
            kept.area + ag_size_area(size) > most_area || planning->credit <= 0 ||
            !ag_may_search(planning) || !ag_open_window(planning, &survey, AG_FOR_HEADROOM))
            return;
    }
}

static int settle_for(int side)
{
    return (int)ag_divide_up((uint32_t)side * PERCENT_OF_SIDE_TO_SETTLE_FOR, 100);
}

bool ag_wants_headroom(const ag_layout *layout)
{
    const ag_demand *demand = &layout->history.demand;
    return demand->calm_ticks < MOST_CALM_TICKS && demand->largest.width &&
           (layout->crowded || (demand->tile_ticks && tiles_near_record(layout)));
}

void ag_keep_headroom(ag_planning *planning)
{
    const ag_layout *layout = planning->layout;
    const ag_demand *demand = &layout->history.demand;
    ag_size size = demand->largest;
    if (!ag_wants_headroom(layout))
        return;
    if (!layout->crowded) {
        open_windows(planning, size, true);
        return;
    }
    bool tile = ag_size_equal(size, demand->tile);
    open_windows(planning, size, tile);
    if (measure_headroom(layout).windows < WINDOWS)
        open_windows(planning,
                     tile ? size : (ag_size){settle_for(size.width), settle_for(size.height)},
                     false);
    if (planning->credit > 0 &&
        (demand->short_periods || measure_headroom(layout).windows < WINDOWS)) {
        /* Windows use up the small holes, and only tidying makes new ones, so it has a share. */
        ag_keep_share_of_slice(planning, 5);
        ag_tidy(planning, TIDIED_SLABS);
    }
}
