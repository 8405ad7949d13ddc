/* The stages would undo each other's work, so each has a limited number of rounds, and only the
 * first two take turns. */
#include "layout/plan/thorough.h"

#include "layout/plan/clearing.h"
#include "layout/plan/evacuate.h"
#include "layout/plan/listing.h"
#include "layout/plan/moves.h"
#include "layout/plan/shrink.h"
#include "layout/plan/tidy.h"

enum {
    MOST_TIDYINGS = 3,
    MOST_SQUARES = 2,
    LEAST_PART_MOVED = 32,
    PERCENT_IN_SQUARE = 36, /* of a page's free area */
    /* Sprites that come and go could keep a round going for ever. */
    SLICES = 4096,
    BLOCKS_FOR_SLICE = 4,
};

static const uint32_t most_rounds[] = {
    [AG_EVACUATING] = 40, [AG_TIDYING] = 1,  [AG_SHRINKING] = 200,
    [AG_DRAINING] = 4,    [AG_LIFTING] = 12, [AG_CLEARING_SQUARE] = 8,
};

/* Each stage's function returns false if the slice ran out before the end of the round. */
static bool evacuate(ag_planning *planning)
{
    const ag_layout_page *first = ag_emptiest_page(planning->layout);
    if (!ag_evacuate(planning))
        return false;
    /* The page may have been found stuck, so that another is now the last. */
    ag_sort_pages(planning->layout);
    return planning->move_count || first == ag_emptiest_page(planning->layout);
}

static bool tidy(ag_planning *planning)
{
    ag_thorough_state *self = &planning->compaction;
    size_t passed = ag_tidy(planning, self->unvisited);
    self->unvisited -= AG_MIN(passed, self->unvisited);
    return !self->unvisited;
}

static bool shrink(ag_planning *planning)
{
    ag_shrink_progress progress = ag_shrink(planning);
    planning->compaction.must_wait |= progress == AG_SHRINK_WAITING;
    return progress != AG_SHRINK_MOVING;
}

/* Moves to fuller pages whatever of the emptiest fits there. */
static bool drain(ag_planning *planning)
{
    ag_thorough_state *self = &planning->compaction;
    ag_layout_page *page = ag_emptiest_page(planning->layout);
    if (ag_pages_in_use(&planning->layout->order) < 2)
        return true;
    ag_listing listing = ag_list_movable(planning, (ag_site){page, page->whole}, AG_LARGEST_FIRST,
                                         &page->next_listed);
    size_t next = listing.first, moves = planning->move_count;
    for (; next < listing.end && ag_may_search(planning); next++)
        if (ag_is_free_to_move(planning->layout, ag_listed(planning, next)))
            ag_move_off_page(planning, ag_listed(planning, next));
    ag_end_listing(planning, &listing);
    if (planning->move_count > moves && (next < listing.end || !listing.is_complete))
        return false;
    page->next_listed = listing.after;
    self->unvisited -= AG_MIN(listing.slabs_read, self->unvisited);
    return listing.is_complete || !self->unvisited;
}

static bool lift(ag_planning *planning)
{
    ag_layout_page *page = ag_emptiest_page(planning->layout);
    return !page || ag_lift(planning, page);
}

static int square_root(uint64_t area)
{
    int root = 0;
    for (int bit = AG_SPAN; bit; bit /= 2)
        root += (uint64_t)(root + bit) * (uint64_t)(root + bit) <= area ? bit : 0;
    return root;
}

/* Lifting leaves a band, which is too low for a square of much of the free area. */
static bool clear_square(ag_planning *planning)
{
    ag_layout *layout = planning->layout;
    ag_layout_page *page = ag_emptiest_page(layout);
    if (layout->windows.count) {
        planning->compaction.must_wait |= !layout->windows.items[0].clear;
        return !planning->move_count;
    }
    if (!page || !ag_at_cap(layout) || planning->compaction.squares++ >= MOST_SQUARES)
        return true;
    int side =
        square_root((uint64_t)(ag_page_area(page) - page->staying) * PERCENT_IN_SQUARE / 100);
    ag_survey survey = {{side, side},
                        {.seeds = 16, .slides = 3, .candidates = 2, .cost = 2},
                        .largest_displaced = (uint32_t)(side * side) / 8};
    return !side || !ag_open_window(planning, &survey, AG_FOR_HEADROOM);
}

static bool run_stage(ag_planning *planning)
{
    switch (planning->compaction.stage) {
    case AG_EVACUATING:
        return evacuate(planning);
    case AG_TIDYING:
        return tidy(planning);
    case AG_SHRINKING:
        return shrink(planning);
    case AG_DRAINING:
        return drain(planning);
    case AG_LIFTING:
        return lift(planning);
    default:
        return clear_square(planning);
    }
}

static void start_round(ag_planning *planning)
{
    ag_thorough_state *self = &planning->compaction;
    const ag_layout_page *page = ag_emptiest_page(planning->layout);
    self->must_wait = false;
    self->round_moves = 0;
    self->unvisited = self->stage == AG_DRAINING && page
                          ? page->slabs[AG_LOOSE].count + page->slabs[AG_ROWS].count
                          : planning->layout->store.last_number;
    planning->lift_line = 0;
}

static void start_stage(ag_planning *planning, ag_thorough_stage stage)
{
    ag_thorough_state *self = &planning->compaction;
    self->stage = stage;
    self->rounds = 0;
    /* The square's window outlasts the compaction, so that the pump hears of it. */
    if (stage)
        planning->layout->windows.count = 0;
    ag_reset_shrinking(planning);
    start_round(planning);
}

static uint64_t caller_changes(const ag_layout *layout)
{
    const ag_demand *demand = &layout->history.demand;
    return demand->changed + demand->added + demand->removed;
}

static ag_thorough_stage stage_after(ag_planning *planning, bool moved)
{
    ag_thorough_state *self = &planning->compaction;
    const ag_layout *layout = planning->layout;
    bool has_the_area = ag_may_evacuate(planning, layout, true);
    if (self->stage == AG_EVACUATING)
        return has_the_area && self->tidyings++ < MOST_TIDYINGS ? AG_TIDYING : AG_SHRINKING;
    if (self->stage == AG_TIDYING && moved)
        return AG_EVACUATING;
    if (self->stage != AG_CLEARING_SQUARE)
        return self->stage + 1;
    /* Once, for what was removed meanwhile, since that may have been followed by a second order. */
    if (self->has_restarted || self->caller_changes == caller_changes(layout) || !has_the_area)
        return AG_NOT_COMPACTING;
    self->has_restarted = true;
    return AG_EVACUATING;
}

/* A round of these looks at a whole page, so it must have moved some share of it. */
static bool is_worth_repeating(const ag_planning *planning)
{
    const ag_thorough_state *self = &planning->compaction;
    const ag_layout_page *page = ag_emptiest_page(planning->layout);
    return (self->stage != AG_DRAINING && self->stage != AG_LIFTING) ||
           (page && self->round_moves > page->block_count / LEAST_PART_MOVED);
}

static ag_plan_next run_stages(ag_planning *planning)
{
    ag_thorough_state *self = &planning->compaction;
    while (self->stage) {
        ag_sort_pages(planning->layout);
        bool finished = ag_may_search(planning) && run_stage(planning);
        self->must_wait |= planning->move_count > 0;
        self->round_moves += planning->move_count;
        if (!finished || planning->layout->out_of_memory)
            return AG_PLAN_MORE;
        if (planning->shrink_to)
            break;
        bool waits = self->must_wait;
        if (waits && ++self->rounds < most_rounds[self->stage] && is_worth_repeating(planning))
            start_round(planning);
        else
            start_stage(planning, stage_after(planning, waits));
        if (waits)
            return AG_PLAN_AWAIT;
    }
    return AG_PLAN_DONE;
}

void ag_plan_thorough(ag_planning *planning)
{
    ag_layout *layout = planning->layout;
    ag_thorough_state *self = &planning->compaction;
    planning->next = AG_PLAN_DONE;
    if (planning->compact_events == layout->history.events + 1)
        return;
    if (!self->slices_left) {
        *self = (ag_thorough_state){.slices_left =
                                        SLICES + layout->store.block_count / BLOCKS_FOR_SLICE,
                                    .caller_changes = caller_changes(layout)};
        start_stage(planning, AG_EVACUATING);
    }
    for (size_t i = layout->windows.count; i--;)
        if (layout->windows.items[i].use != AG_FOR_MOVE && self->stage != AG_CLEARING_SQUARE)
            ag_close_window(layout, i);
    if (--self->slices_left) {
        ag_tend_windows(planning);
        planning->next = run_stages(planning);
    }
    if (planning->next != AG_PLAN_DONE || layout->out_of_memory)
        return;
    self->slices_left = 0;
    /* Speculative moves on the credit of earlier changes would only scatter what is free again. */
    planning->credit = AG_MIN(planning->credit, 0);
    planning->seen.changed = caller_changes(layout);
    layout->shrink_goal = planning->shrink_to;
    planning->compact_events = planning->shrink_to ? 0 : layout->history.events + 1;
}
