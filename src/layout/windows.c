#include "layout/windows.h"

#include "layout/choose.h"
#include "layout/moves.h"

enum {
    MOST_IDLE_PLANS = 32, /* to wait for retired blocks, which a held snapshot can keep for ever */
    LEAST_PART_WITH_WINDOW = 25, /* a block under this part of a window gets none of its own */
};

static bool guest_is_booked(const ag_layout *layout, const ag_window *window)
{
    const ag_sheet *sheet = window->guest ? ag_block_sheet(&layout->store, window->guest) : NULL;
    uint32_t slot = window->guest % AG_SHEET_BLOCKS;
    return sheet && sheet->page == window->guest_site.page &&
           sheet->places[slot] == window->guest_site.place &&
           ag_sheet_state(sheet, slot) == AG_BOOKED;
}

static void set_guest_state(ag_layout *layout, ag_layout_block guest, ag_block_state state)
{
    ag_block_set(&layout->store, guest, state, ag_block_owner(&layout->store, guest));
}

void ag_close_window(ag_layout *layout, size_t index)
{
    if (guest_is_booked(layout, &layout->windows[index]))
        set_guest_state(layout, layout->windows[index].guest, AG_LIVE);
    layout->windows[index] = layout->windows[--layout->window_count];
}

void ag_close_windows_over(ag_layout *layout, ag_site site)
{
    for (size_t i = layout->window_count; i--;)
        if (ag_sites_overlap(layout->windows[i].site, site))
            ag_close_window(layout, i);
}

static ag_search eviction_search(const ag_layout *layout, const ag_window *window)
{
    bool evacuating = window->evacuating;
    /* Not onto a page that is being emptied, unless the blocks must change pages anyway. */
    const ag_layout_page *emptied = evacuating ? window->guest_site.page : NULL;
    return (ag_search){.skip_drained = evacuating,
                       .except = layout->config.moves_within_page ? emptied : window->site.page};
}

typedef bool eviction(ag_layout *layout, const ag_window *window);

/* Moves a listing's blocks from the `next` on, and stops at the first that finds no place. */
static size_t evict_listed(ag_layout *layout, const ag_window *window, size_t next, size_t end)
{
    ag_search search = eviction_search(layout, window);
    for (ag_fit fit; next < end; next++) {
        ag_layout_block block = ag_listed(layout, next);
        if (ag_block_state_of(&layout->store, block) != AG_LIVE)
            continue; /* it lies in an inner window too, and has been moved for that */
        search.size = ag_inset_size(ag_block_place(&layout->store, block));
        if (!ag_choose(layout, &search, &fit) || !ag_add_move(layout, block, &fit))
            break;
    }
    return next;
}

static bool evict_plainly(ag_layout *layout, const ag_window *window)
{
    ag_listing listing = ag_list_movable(layout, window->site, AG_LARGEST_FIRST);
    bool all = evict_listed(layout, window, listing.first, listing.end) == listing.end;
    ag_end_listing(layout, listing);
    return all;
}

static bool open_cheapest(ag_layout *layout, const ag_survey *survey, ag_window window,
                          eviction *evict)
{
    ag_prospect prospects[AG_MOST_PROSPECTS];
    size_t windows = layout->window_count, moves = layout->move_count;
    size_t count = windows < AG_MAX_WINDOWS ? ag_run_survey(layout, survey, prospects) : 0;
    for (size_t i = 0; i < count && (!i || ag_may_search(layout)); i++) {
        window.site = prospects[i].site;
        layout->windows[layout->window_count++] = window;
        if (window.guest)
            set_guest_state(layout, window.guest, AG_BOOKED);
        if (evict(layout, &window))
            return true;
        ag_keep_moves(layout, moves);
        while (layout->window_count > windows)
            ag_close_window(layout, layout->window_count - 1);
    }
    return false;
}

static ag_window window_for(const ag_layout *layout, ag_layout_block guest)
{
    ag_site from = {ag_block_sheet(&layout->store, guest)->page,
                    ag_block_place(&layout->store, guest)};
    return (ag_window){.use = AG_FOR_GUEST, .guest = guest, .guest_site = from};
}

/* A large block that finds no place may have a window of its own, whose blocks may not. */
static bool evict_with_windows(ag_layout *layout, const ag_window *window)
{
    ag_listing listing = ag_list_movable(layout, window->site, AG_LARGEST_FIRST);
    size_t next = listing.first;
    for (; (next = evict_listed(layout, window, next, listing.end)) < listing.end; next++) {
        ag_window inner = window_for(layout, ag_listed(layout, next));
        uint32_t area = ag_inset_area(inner.guest_site.place);
        ag_survey survey = {
            .size = ag_inset_size(inner.guest_site.place),
            .diligence = {.seeds = 32, .slides = 3, .prospects = 2, .dearest = 3, .snug = true},
            .largest_evicted = area - 1 - area / 10,
            .except = eviction_search(layout, window).except,
        };
        if (area < ag_inset_area(window->site.place) / LEAST_PART_WITH_WINDOW ||
            !open_cheapest(layout, &survey, inner, evict_plainly))
            break;
    }
    ag_end_listing(layout, listing);
    return next == listing.end;
}

/* The dry run moves everything; what the budget does not cover is left to later plans. */
static bool open_within_budget(ag_layout *layout, const ag_survey *survey, ag_window window)
{
    bool nested = !survey->evacuating || layout->left.thorough;
    window.evacuating = survey->evacuating;
    bool opened =
        open_cheapest(layout, survey, window, nested ? evict_with_windows : evict_plainly);
    ag_trim_moves(layout);
    return opened;
}

bool ag_open_window(ag_layout *layout, const ag_survey *survey, ag_window_use use)
{
    return open_within_budget(layout, survey, (ag_window){.use = use});
}

bool ag_open_window_for(ag_layout *layout, const ag_survey *survey, ag_layout_block guest)
{
    return open_within_budget(layout, survey, window_for(layout, guest));
}

static bool is_clear(ag_window *window)
{
    for (const ag_sheet *sheet = window->site.page->sheets; sheet && !window->clear;
         sheet = sheet->next)
        if (ag_sheet_overlapping(sheet, window->site.place))
            return false;
    return window->clear = true;
}

/* The holes must not think the site taken by blocks that have been freed. */
static bool fit_of(ag_layout *layout, ag_site site, ag_fit *fit)
{
    *fit = (ag_fit){site, site.place};
    return ag_catch_up(layout, site.page);
}

/* Returns whether the window is still of use. */
static bool tend(ag_layout *layout, ag_window *window)
{
    if (window->use == AG_FOR_GUEST && !guest_is_booked(layout, window))
        return false;
    if (is_clear(window)) {
        ag_fit fit;
        if (window->use != AG_FOR_GUEST ||
            !ag_budget_allows(layout, ag_inset_area(window->site.place)))
            return true;
        return !(fit_of(layout, window->site, &fit) && ag_add_move(layout, window->guest, &fit));
    }
    if (layout->left.area <= 0)
        return true;
    size_t moves = layout->move_count;
    bool possible = evict_plainly(layout, window);
    if (!possible)
        ag_keep_moves(layout, moves);
    window->idle_plans = layout->move_count > moves ? 0 : window->idle_plans + 1;
    ag_trim_moves(layout);
    if (window->idle_plans > MOST_IDLE_PLANS)
        layout->wary_plans = MOST_IDLE_PLANS;
    return possible && window->idle_plans <= MOST_IDLE_PLANS;
}

void ag_tend_windows(ag_layout *layout)
{
    layout->wary_plans -= layout->wary_plans > 0;
    for (size_t i = layout->window_count; i--;)
        if (!tend(layout, &layout->windows[i]))
            ag_close_window(layout, i);
}

bool ag_find_own_window(ag_layout *layout, ag_size size, bool may_rotate, ag_fit *fit)
{
    for (ag_window *window = layout->windows; window < layout->windows + layout->window_count;
         window++) {
        ag_size own = ag_inset_size(window->site.place);
        bool matches =
            ag_size_equal(own, size) || (may_rotate && ag_size_equal(own, ag_size_turned(size)));
        if (window->use == AG_FOR_WAITING && matches && is_clear(window))
            return fit_of(layout, window->site, fit);
    }
    return false;
}
