/* At the page cap an add fails unless its hole is there already, so holes are made ahead. */
#include "layout/planners.h"

#include "layout/moves.h"
#include "layout/windows.h"

enum {
    WINDOWS = 4,
    TILE_WINDOWS = 12,       /* tiles come in bursts, and their windows waste nothing */
    PERCENT_IN_WINDOWS = 60, /* of the free area */
    PERCENT_IN_TILE_WINDOWS = 90,
    PERCENT_OF_SIDE_TO_SETTLE_FOR = 82,
    TIDIED_SHEETS = 4,
};

static uint64_t free_area(const ag_layout *layout)
{
    uint64_t area = layout->capacity;
    for (size_t i = 0; i < layout->order_count; i++)
        area -= layout->order[i]->staying;
    return area;
}

/* Below the cap a miss only opens a page. That is worth some work to avoid if the atlas has never
 * been so large, and if a few strays are all that is in the way, as they are on a grid of tiles. */
static bool tiles_near_record(const ag_layout *layout)
{
    const ag_demand *demand = &layout->demand;
    if (!layout->order_count || layout->order_count < layout->most_pages ||
        !ag_size_equal(demand->largest, demand->tile))
        return false;
    uint64_t page_area = ag_page_area(layout->order[0]);
    return ag_size_area(demand->tile) >= page_area / 32 && free_area(layout) < page_area * 3 / 2;
}

static bool headroom_is_of_use(const ag_layout *layout, const ag_window *window)
{
    uint32_t own = ag_inset_area(window->site.place), wanted = ag_size_area(layout->demand.largest);
    return (layout->crowded || tiles_near_record(layout)) && !layout->demand.waiting_count &&
           own >= wanted / 2 && own / 2 <= wanted;
}

/* Gives the window to the first add of its size that has no bit in `served` yet. */
static bool match_waiting(const ag_demand *demand, const ag_window *window, uint32_t *served)
{
    for (size_t add = 0; add < demand->waiting_count; add++)
        if (!(*served >> add & 1) &&
            ag_size_equal(ag_inset_size(window->site.place), demand->waiting[add])) {
            *served |= 1U << add;
            return true;
        }
    return false;
}

uint32_t ag_review_windows(ag_layout *layout)
{
    uint32_t served = 0;
    for (size_t i = layout->window_count; i--;) {
        const ag_window *window = &layout->windows[i];
        if ((window->use == AG_FOR_HEADROOM && !headroom_is_of_use(layout, window)) ||
            (window->use == AG_FOR_WAITING && !match_waiting(&layout->demand, window, &served)))
            ag_close_window(layout, i);
    }
    return served;
}

void ag_serve_waiting(ag_layout *layout, uint32_t served)
{
    const ag_demand *demand = &layout->demand;
    uint64_t room = free_area(layout);
    bool baffled = false;
    for (size_t i = 0; i < demand->waiting_count && layout->patience > 0; i++) {
        ag_survey survey = {
            .size = demand->waiting[i],
            .diligence = {AG_MOST_SEEDS, .slides = 4, .prospects = AG_MOST_PROSPECTS,
                          .dearest = 1024},
            .largest_evicted = UINT32_MAX,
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
        layout->left.effort = AG_MAX(layout->left.effort, AG_EFFORT_OF_FRAME / 2);
        ag_lift(layout, layout->order[layout->turns.lift++ % layout->order_count]);
    }
}

typedef struct headroom {
    size_t windows;
    uint64_t area;
} headroom;

static headroom measure_headroom(const ag_layout *layout)
{
    headroom kept = {0};
    for (size_t i = 0; i < layout->window_count; i++)
        if (layout->windows[i].use == AG_FOR_HEADROOM) {
            kept.windows++;
            kept.area += ag_inset_area(layout->windows[i].site.place);
        }
    return kept;
}

static void open_windows(ag_layout *layout, ag_size size, bool on_grid)
{
    ag_survey survey = {
        .size = size,
        .diligence = {.seeds = layout->crowded ? 64 : 8,
                      .slides = 3,
                      .prospects = 4,
                      .dearest = 6,
                      .snug = !on_grid},
        .largest_evicted = ag_size_area(size),
        .on_grid = on_grid,
    };
    uint64_t most_area =
        free_area(layout) * (on_grid ? PERCENT_IN_TILE_WINDOWS : PERCENT_IN_WINDOWS) / 100;
    for (;;) {
        headroom kept = measure_headroom(layout);
        if (kept.windows >= (on_grid ? TILE_WINDOWS : WINDOWS) ||
            kept.area + ag_size_area(size) > most_area || layout->credit <= 0 ||
            !ag_may_search(layout) || !ag_open_window(layout, &survey, AG_FOR_HEADROOM))
            return;
    }
}

static int settle_for(int side)
{
    return (int)ag_divide_up((uint32_t)side * PERCENT_OF_SIDE_TO_SETTLE_FOR, 100);
}

void ag_keep_holes_ready(ag_layout *layout)
{
    const ag_demand *demand = &layout->demand;
    ag_size size = demand->largest;
    if (!layout->crowded && demand->tile_plans && tiles_near_record(layout))
        open_windows(layout, size, true);
    if (!layout->crowded || !size.width)
        return;
    bool tile = ag_size_equal(size, demand->tile);
    open_windows(layout, size, tile);
    if (measure_headroom(layout).windows < WINDOWS)
        open_windows(layout,
                     tile ? size : (ag_size){settle_for(size.width), settle_for(size.height)},
                     false);
    if (layout->credit > 0 && (demand->short_eras || measure_headroom(layout).windows < WINDOWS)) {
        /* Windows use up the small holes, and only tidying makes new ones, so it has a share. */
        layout->left.effort = AG_MAX(layout->left.effort, AG_EFFORT_OF_FRAME / 5);
        ag_tidy(layout, TIDIED_SHEETS);
    }
}
