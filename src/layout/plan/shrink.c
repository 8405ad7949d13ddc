#include "layout/plan/shrink.h"

#include "layout/plan/clearing.h"
#include "layout/plan/listing.h"
#include "layout/plan/moves.h"

enum {
    /* Of the area of the blocks. A page that is shrunk unasked must leave room to grow into. */
    TIMES_TO_START = 3,
    TIMES_TO_GO_ON = 2,
    TICKS_AFTER_RESIZE = 16, /* doubled by each attempt that gets nowhere */
    MOST_DOUBLINGS = 6,
    /* To wait for blocks that are pinned only while an update is out, or that are retired. */
    IDLE_PLANS = 16,
    IDLE_ROUNDS = 2,
    MOST_SLABS_READ = 256,
};

static ag_layout_page *growing_page(const ag_layout *layout)
{
    return layout->config.least_width && layout->order.count == 1 ? layout->order.pages[0] : NULL;
}

static int doubled(int side, int most)
{
    return side == most ? 0 : AG_MIN(2 * side, most);
}

/* The smallest size, with some regard for squareness, that is not known to be too small. */
static ag_inset choose_size(const ag_layout *layout, const ag_shrinking *known, uint64_t least_area)
{
    ag_inset best = growing_page(layout)->whole;
    ag_size most = ag_inset_size(best);
    uint64_t best_cost = UINT64_MAX;
    least_area = AG_MAX(least_area, (uint64_t)known->too_small + 1);
    for (int width = AG_MIN((int)layout->config.least_width, most.width); width;
         width = doubled(width, most.width))
        for (int height = AG_MIN((int)layout->config.least_height, most.height); height;
             height = doubled(height, most.height)) {
            ag_size size = {width, height};
            uint64_t sides = (uint64_t)width + (uint64_t)height;
            uint64_t cost = ag_size_area(size) + sides * sides / 64;
            if (ag_size_area(size) >= least_area && ag_size_holds(size, known->least) &&
                cost <= best_cost) {
                best = ag_inset_at(0, 0, width, height);
                best_cost = cost;
            }
        }
    return best;
}

static bool rests_after_failure(const ag_shrinking *self, const ag_layout *layout)
{
    const ag_history *history = &layout->history;
    uint64_t rest = (uint64_t)TICKS_AFTER_RESIZE << self->failures;
    return self->failures && self->resizes == history->resizes &&
           growing_page(layout)->staying >= self->failed_staying - self->failed_staying / 4 &&
           (history->ticks - self->failed_at < rest || history->events == self->failed_events);
}

bool ag_may_shrink(const ag_planning *planning, const ag_layout *layout)
{
    const ag_layout_page *page = growing_page(layout);
    const ag_history *history = &layout->history;
    if (!page || !layout->config.moves_within_page || history->demand.waiting_count ||
        history->ticks - history->resized_at < TICKS_AFTER_RESIZE)
        return false;
    uint64_t least_area = (uint64_t)TIMES_TO_START * page->staying;
    return layout->shrink_goal ||
           (least_area < ag_page_area(page) && !rests_after_failure(&planning->shrinking, layout) &&
            choose_size(layout, &(ag_shrinking){0}, least_area) != page->whole);
}

void ag_reset_shrinking(ag_planning *planning)
{
    planning->shrinking = (ag_shrinking){.resizes = planning->layout->history.resizes};
    planning->layout->shrink_goal = 0;
}

static void give_up(ag_planning *planning, const ag_layout_page *page)
{
    const ag_history *history = &planning->layout->history;
    ag_shrinking *self = &planning->shrinking;
    uint32_t failures = AG_MIN(self->failures + 1, MOST_DOUBLINGS);
    ag_reset_shrinking(planning);
    self->failures = failures;
    self->failed_staying = page->staying;
    self->failed_at = history->ticks;
    self->failed_events = history->events;
}

/* Returns false if there is no smaller size to try. */
static bool set_goal(ag_planning *planning, const ag_layout_page *page)
{
    ag_layout *layout = planning->layout;
    ag_inset old = layout->shrink_goal;
    uint64_t staying = page->staying, times = planning->order.thorough ? 1 : TIMES_TO_START;
    ag_inset goal = choose_size(layout, &planning->shrinking, times * staying);
    if (old && ag_inset_area(old) <= ag_inset_area(goal) &&
        ag_inset_area(old) >= AG_MIN(times, TIMES_TO_GO_ON) * staying)
        return true;
    layout->shrink_goal = goal == page->whole ? 0 : goal;
    planning->shrinking.idle_plans = 0;
    layout->windows.count = 0;
    return layout->shrink_goal;
}

typedef enum outcome { ALL_MOVED, OUT_OF_SLICE, NO_PLACE, TOO_LARGE } outcome;

static void need_at_least(ag_shrinking *self, ag_size size)
{
    self->least =
        (ag_size){AG_MAX(self->least.width, size.width), AG_MAX(self->least.height, size.height)};
}

static outcome move_inward(ag_planning *planning, ag_layout_block block)
{
    ag_layout *layout = planning->layout;
    ag_size size = ag_inset_size(ag_block_place(&layout->store, block));
    uint32_t area = ag_size_area(size);
    if (!ag_size_holds(ag_inset_size(layout->shrink_goal), size)) {
        need_at_least(&planning->shrinking, size);
        return TOO_LARGE;
    }
    if (!ag_budget_allows(planning, area) || (planning->move_count && !ag_may_search(planning)))
        return OUT_OF_SLICE;
    ag_survey survey = {size,
                        {.seeds = 32, .slides = 3, .candidates = 4, .cost = 4},
                        .largest_displaced = area - 1 - area / 8};
    if (ag_move_somewhere(planning, block, (ag_search){0}) ||
        ag_open_window_for(planning, &survey, block))
        return ALL_MOVED;
    return NO_PLACE;
}

static outcome clear_strip(ag_planning *planning, ag_layout_page *page, int side)
{
    ag_inset goal = planning->layout->shrink_goal;
    if (!ag_has_side(ag_inset_beyond(page->whole, goal), side))
        return ALL_MOVED;
    ag_listing listing =
        ag_list_movable(planning, (ag_site){page, ag_inset_past(page->whole, goal, side)},
                        AG_LARGEST_FIRST, &planning->shrinking.next_listed[side - AG_RIGHT]);
    outcome result = ALL_MOVED;
    for (size_t i = listing.first; i < listing.end && result == ALL_MOVED; i++)
        if (ag_is_free_to_move(planning->layout, ag_listed(planning, i)))
            result = move_inward(planning, ag_listed(planning, i));
    ag_end_listing(planning, &listing);
    return result == ALL_MOVED && !listing.is_complete ? OUT_OF_SLICE : result;
}

/* The page must go on holding the blocks that have not gone from outside the goal. */
static void keep_what_is_left(ag_planning *planning, ag_layout_page *page, int side)
{
    ag_inset goal = planning->layout->shrink_goal;
    if (!ag_has_side(ag_inset_beyond(page->whole, goal), side))
        return;
    ag_inset strip = ag_inset_past(page->whole, goal, side);
    ag_site_walk walk = ag_walk_site((ag_site){page, strip});
    const ag_slab *slab;
    for (size_t read = 0; read < MOST_SLABS_READ && (slab = ag_site_next(&walk));) {
        uint64_t slots = ag_slab_overlapping(slab, strip);
        AG_EACH_BIT(slot, slots)
            need_at_least(&planning->shrinking,
                          (ag_size){ag_inset_edge(slab->has.places[slot], AG_RIGHT),
                                    ag_inset_edge(slab->has.places[slot], AG_BOTTOM)});
        read += slots != 0;
    }
}

/* Returns whether the goal stands. If not, what was wrong with it has been noted. */
static bool may_wait(ag_planning *planning, ag_layout_page *page, outcome result)
{
    ag_layout *layout = planning->layout;
    ag_shrinking *self = &planning->shrinking;
    bool space_returns = page->occupied > page->staying || layout->windows.count;
    self->idle_plans = planning->move_count ? 0 : self->idle_plans + 1;
    if (result == TOO_LARGE)
        return false;
    if (self->idle_plans <= (planning->order.thorough ? IDLE_ROUNDS : IDLE_PLANS) &&
        (result == ALL_MOVED || space_returns))
        return true;
    if (result == NO_PLACE) {
        self->too_small = ag_inset_area(layout->shrink_goal);
        return false;
    }
    keep_what_is_left(planning, page, AG_RIGHT);
    keep_what_is_left(planning, page, AG_BOTTOM);
    return false;
}

ag_shrink_progress ag_shrink(ag_planning *planning)
{
    ag_layout *layout = planning->layout;
    ag_layout_page *page = growing_page(layout);
    if (!page || !layout->config.moves_within_page)
        return AG_SHRINK_OVER;
    if (planning->shrinking.resizes != layout->history.resizes)
        ag_reset_shrinking(planning);
    for (; ag_may_search(planning); layout->shrink_goal = 0) {
        if (!set_goal(planning, page)) {
            give_up(planning, page);
            return AG_SHRINK_OVER;
        }
        if (!ag_has_block_outside(layout, page, layout->shrink_goal)) {
            planning->shrink_to = layout->shrink_goal;
            return AG_SHRINK_OVER;
        }
        outcome result = clear_strip(planning, page, AG_RIGHT);
        result = result == ALL_MOVED ? clear_strip(planning, page, AG_BOTTOM) : result;
        if (result == OUT_OF_SLICE || layout->out_of_memory)
            break;
        if (may_wait(planning, page, result))
            return AG_SHRINK_WAITING;
    }
    return AG_SHRINK_MOVING;
}
