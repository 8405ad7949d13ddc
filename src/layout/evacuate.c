/* There is no dry run of a whole page. Its largest blocks go first, so if the page cannot be
 * emptied that shows early, and the many small ones have not been touched. */
#include "layout/planners.h"

#include "layout/choose.h"
#include "layout/moves.h"
#include "layout/windows.h"

enum { MOST_MOVES = 4096 };

/* How much of the other pages must still be free after they have taken all of one. */
enum {
    PERCENT_TO_START = 5,
    PERCENT_TO_MAKE_ROOM = 6,
    PERCENT_TO_TRY_ANOTHER = 25,
};

/* How much of a page must come free before an attempt that failed is repeated. */
enum { PERCENT_TO_RETRY = 2 };

/* Sprites that last no longer would be gone before a window had paid for itself. */
enum { FLEETING_FRAMES = 7 };

/* The last page in the order that has anything staying. */
typedef struct candidate {
    ag_layout_page *page;
    int64_t capacity; /* of the pages before it */
    int64_t spare;    /* what they would have left */
} candidate;

static candidate emptiest(const ag_layout *layout)
{
    candidate found = {0};
    for (size_t i = 0; i < layout->order_count; i++) {
        ag_layout_page *page = layout->order[i];
        if (!page->staying)
            continue;
        int64_t before = found.page ? ag_page_area(found.page) : 0;
        found = (candidate){page, found.capacity + before, found.spare + before - page->staying};
    }
    return found;
}

static bool spares(const candidate *source, int percent)
{
    return source->spare * 100 >= source->capacity * percent;
}

static bool may_hope(const ag_layout *layout, const candidate *source, int percent)
{
    bool fleeting = layout->demand.turnover * FLEETING_FRAMES > layout->capacity;
    return layout->left.thorough || (layout->credit > 0 && !fleeting && spares(source, percent));
}

static bool move_off(ag_layout *layout, const ag_layout_page *page, ag_layout_block block)
{
    ag_search search = {.size = ag_inset_size(ag_block_place(&layout->store, block)),
                        .skip_drained = true,
                        .except = page};
    ag_fit fit;
    return ag_choose(layout, &search, &fit) && ag_add_move(layout, block, &fit);
}

static bool make_room(ag_layout *layout, const candidate *source, ag_layout_block block)
{
    static const ag_diligence quick = {.seeds = 4, .slides = 1, .prospects = 2, .dearest = 2};
    static const ag_diligence thorough = {.seeds = 32, .slides = 3, .prospects = 4, .dearest = 4};
    ag_inset place = ag_block_place(&layout->store, block);
    ag_survey survey = {
        .size = ag_inset_size(place),
        .diligence = layout->left.thorough ? thorough : quick,
        .largest_evicted = ag_inset_area(place) - 1 - ag_inset_area(place) / 8,
        .evacuating = true,
        .except = source->page,
    };
    return may_hope(layout, source, PERCENT_TO_MAKE_ROOM) &&
           ag_open_window_for(layout, &survey, block);
}

static bool guests_wait_on(const ag_layout *layout, const ag_layout_page *page)
{
    for (size_t i = 0; i < layout->window_count; i++)
        if (layout->windows[i].guest_site.page == page)
            return true;
    return false;
}

static void give_up(ag_layout *layout, const candidate *source, uint32_t blocker_area)
{
    ag_layout_page *page = source->page;
    if (guests_wait_on(layout, page))
        return;
    /* With so much room elsewhere, the next page may do better, and may even go into this one. */
    if (!page->stuck && spares(source, PERCENT_TO_TRY_ANOTHER) && may_hope(layout, source, 0))
        page->stuck = blocker_area;
    else
        layout->evacuate_after = layout->freed + 1 + ag_page_area(page) / 100 * PERCENT_TO_RETRY;
}

static void empty_page(ag_layout *layout, const candidate *source)
{
    ag_layout_page *page = source->page;
    ag_listing listing = ag_list_movable(layout, (ag_site){page, page->whole}, AG_LARGEST_FIRST);
    for (size_t i = listing.first; i < listing.end; i++) {
        ag_layout_block block = ag_listed(layout, i);
        uint32_t area = ag_inset_area(ag_block_place(&layout->store, block));
        if (ag_block_state_of(&layout->store, block) != AG_LIVE)
            continue; /* a window for an earlier one has moved it */
        if (!ag_budget_allows(layout, area))
            break;
        if (move_off(layout, page, block) || make_room(layout, source, block))
            continue;
        /* A search that was cut short shows nothing, unless it had the whole plan to itself. */
        if (!layout->out_of_memory && (ag_may_search(layout) || !layout->move_count))
            give_up(layout, source, area);
        break;
    }
    ag_end_listing(layout, listing);
}

bool ag_evacuate(ag_layout *layout)
{
    bool thorough = layout->left.thorough;
    for (bool first = true;; first = false) {
        candidate source = emptiest(layout);
        if (!source.page || source.page->pinned_count ||
            !spares(&source, thorough ? 0 : PERCENT_TO_START) || source.spare < 0)
            return !first;
        if (layout->freed < layout->evacuate_after && !thorough)
            return true;
        empty_page(layout, &source);
        if (source.page->staying || (layout->move_count >= MOST_MOVES && !thorough))
            return true;
    }
}

ag_layout_page *ag_drain_emptiest(ag_layout *layout)
{
    ag_layout_page *page = emptiest(layout).page;
    if (!page)
        return NULL;
    ag_listing listing = ag_list_movable(layout, (ag_site){page, page->whole}, AG_LARGEST_FIRST);
    for (size_t i = listing.first; i < listing.end; i++)
        move_off(layout, page, ag_listed(layout, i));
    ag_end_listing(layout, listing);
    return page;
}
