#include "layout/plan/clearing.h"

#include "layout/plan/listing.h"
#include "layout/plan/moves.h"

enum {
    MOST_IDLE_PLANS = 32, /* to wait for retired blocks, which a held snapshot can keep for ever */
    LEAST_PART_WITH_WINDOW = 25, /* a block under this part of a window gets none of its own */
    FEW_SLABS = 64,
    MOVES_PAST_LIMITS = 48, /* that a dry run makes, before it takes the rest on trust */
};

/* One attempt to move blocks out of a window. */
typedef struct dry_run {
    ag_planning *planning;
    uint32_t moves_past_limits;
} dry_run;

static ag_search displacement_search(const ag_layout *layout, const ag_window *window)
{
    /* Not onto a page that is being emptied, unless the blocks must change pages anyway. */
    const ag_layout_page *emptied = window->evacuating ? layout->pages[window->mover_page] : NULL;
    return (ag_search){.skip_drained = window->evacuating,
                       .except = layout->config.moves_within_page ? emptied
                                                                  : layout->pages[window->page]};
}

/* Moves a listing's blocks from the `next` on, and stops at the first that finds no place. */
static size_t displace_listed(dry_run *run, const ag_window *window, size_t next, size_t end)
{
    ag_planning *planning = run->planning;
    ag_search search = displacement_search(planning->layout, window);
    for (; next < end; next++) {
        ag_layout_block block = ag_listed(planning, next);
        if (!ag_is_free_to_move(planning->layout, block))
            continue;
        if (!ag_may_search(planning) && ++run->moves_past_limits > MOVES_PAST_LIMITS)
            return end;
        if (!ag_move_somewhere(planning, block, search))
            break;
    }
    return next;
}

static ag_listing list_window(ag_planning *planning, ag_window *window)
{
    return ag_list_movable(planning, ag_window_site(planning->layout, window), AG_LARGEST_FIRST,
                           &window->next_listed);
}

typedef bool displacement(dry_run *run, ag_window *window);

static bool displace_plainly(dry_run *run, ag_window *window)
{
    ag_listing listing = list_window(run->planning, window);
    bool all = displace_listed(run, window, listing.first, listing.end) == listing.end;
    ag_end_listing(run->planning, &listing);
    return all;
}

static bool open_cheapest(dry_run *run, const ag_survey *survey, ag_window window,
                          displacement *displace)
{
    ag_planning *planning = run->planning;
    ag_windows *open = &planning->layout->windows;
    ag_candidate candidates[AG_MOST_CANDIDATES];
    size_t windows = open->count, moves = planning->move_count;
    size_t count = windows < AG_MAX_WINDOWS ? ag_run_survey(planning, survey, candidates) : 0;
    for (size_t i = 0; i < count && (!i || ag_may_search(planning)); i++) {
        window.page = candidates[i].site.page->index;
        window.place = candidates[i].site.place;
        window.serial = ++planning->windows_opened;
        open->items[open->count++] = window;
        if (displace(run, &open->items[windows]))
            return true;
        ag_keep_moves(planning, moves);
        open->count = windows;
    }
    return false;
}

static ag_window window_for(const ag_layout *layout, ag_layout_block mover)
{
    ag_site from = ag_block_site(&layout->store, mover);
    return (ag_window){.use = AG_FOR_MOVE,
                       .mover = mover,
                       .mover_page = from.page->index,
                       .mover_place = from.place};
}

/* A large block that finds no place may have a window of its own, whose blocks may not. */
static bool displace_with_windows(dry_run *run, ag_window *window)
{
    ag_planning *planning = run->planning;
    ag_listing listing = list_window(planning, window);
    size_t next = listing.first;
    for (; (next = displace_listed(run, window, next, listing.end)) < listing.end; next++) {
        ag_window inner = window_for(planning->layout, ag_listed(planning, next));
        uint32_t area = ag_inset_area(inner.mover_place);
        ag_survey survey = {
            .size = ag_inset_size(inner.mover_place),
            .most = {.seeds = 32, .slides = 3, .candidates = 2, .cost = 3},
            .snug = true,
            .largest_displaced = area - 1 - area / 10,
            .except = displacement_search(planning->layout, window).except,
        };
        if (area < ag_inset_area(window->place) / LEAST_PART_WITH_WINDOW ||
            !open_cheapest(run, &survey, inner, displace_plainly))
            break;
    }
    ag_end_listing(planning, &listing);
    return next == listing.end;
}

/* What the budget does not cover is left to later plans. */
static bool open_within_budget(ag_planning *planning, const ag_survey *survey, ag_window window)
{
    bool nested = !survey->evacuating || planning->order.thorough;
    window.evacuating = survey->evacuating;
    bool opened = open_cheapest(&(dry_run){planning, 0}, survey, window,
                                nested ? displace_with_windows : displace_plainly);
    ag_trim_moves(planning);
    return opened;
}

bool ag_open_window(ag_planning *planning, const ag_survey *survey, ag_window_use use)
{
    return open_within_budget(planning, survey, (ag_window){.use = use});
}

bool ag_open_window_for(ag_planning *planning, const ag_survey *survey, ag_layout_block mover)
{
    return open_within_budget(planning, survey, window_for(planning->layout, mover));
}

static bool mover_still_waits(const ag_layout *layout, const ag_window *window)
{
    const ag_slab *slab = ag_block_find_slab(&layout->store, window->mover);
    uint32_t slot = window->mover % AG_SLAB_BLOCKS;
    return slab && slab->page->index == window->mover_page &&
           slab->has.places[slot] == window->mover_place && ag_slab_state(slab, slot) == AG_LIVE;
}

/* These return whether the window is still of use. */
static bool use_clear_window(ag_planning *planning, const ag_window *window)
{
    ag_fit fit;
    if (window->use != AG_FOR_MOVE || !ag_budget_allows(planning, ag_inset_area(window->place)))
        return true;
    if (ag_claim(planning->layout, ag_window_site(planning->layout, window), &fit))
        ag_add_move(planning, window->mover, &fit);
    return false;
}

static bool go_on_clearing(ag_planning *planning, ag_window *window)
{
    if (!ag_may_search(planning))
        return true;
    size_t moves = planning->move_count;
    bool possible = displace_plainly(&(dry_run){planning, 0}, window);
    if (!possible)
        ag_keep_moves(planning, moves);
    /* Slices may follow one another faster than blocks come free. */
    bool counts = planning->layout->history.ticks != window->idle_tick;
    window->idle_tick = planning->layout->history.ticks;
    window->idle_plans = planning->move_count > moves ? 0 : window->idle_plans + counts;
    ag_trim_moves(planning);
    if (window->idle_plans > MOST_IDLE_PLANS)
        planning->plans_avoiding_retired = MOST_IDLE_PLANS;
    return possible && window->idle_plans <= MOST_IDLE_PLANS;
}

static bool tend(ag_planning *planning, ag_window *window)
{
    ag_layout *layout = planning->layout;
    ag_site site = ag_window_site(layout, window);
    if (window->use == AG_FOR_MOVE && !mover_still_waits(layout, window))
        return false;
    /* A look at a few slabs spares bringing the holes up to date. The claim dissolves the rows that
     * would keep a large add out of the window. */
    if (!window->clear)
        window->clear = (site.page->slabs[AG_LOOSE].count > FEW_SLABS ||
                         !ag_site_has_block(&layout->store, site)) &&
                        ag_claim(layout, site, &(ag_fit){0});
    return window->clear ? use_clear_window(planning, window) : go_on_clearing(planning, window);
}

void ag_tend_windows(ag_planning *planning)
{
    ag_layout *layout = planning->layout;
    planning->plans_avoiding_retired -= planning->plans_avoiding_retired > 0;
    for (size_t i = layout->windows.count; i--;)
        if (!tend(planning, &layout->windows.items[i]))
            ag_close_window(layout, i);
}
