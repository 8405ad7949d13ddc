/* There is no dry run of a whole page. Its largest blocks go first, so if the page cannot be
 * emptied that shows early, and the many small ones have not been touched. */
#include "layout/planners.h"

#include "layout/choose.h"
#include "layout/moves.h"
#include "layout/windows.h"

enum { MOST_MOVES = 4096 };

/* The last page in the order that has anything staying, and what those before it could take. */
typedef struct candidate {
    ag_layout_page *page;
    int64_t spare; /* their free area, less what stays on the page */
    int64_t capacity;
} candidate;

static candidate emptiest(const ag_layout *layout)
{
    candidate found = {0};
    for (size_t i = 0; i < layout->order_count; i++) {
        ag_layout_page *page = layout->order[i];
        if (!page->staying)
            continue;
        int64_t before = found.page ? ag_page_area(found.page) : 0;
        found = (candidate){page, found.spare + before - page->staying, found.capacity + before};
    }
    return found;
}

static bool move_off(ag_layout *layout, const ag_layout_page *page, ag_layout_block block)
{
    ag_search search = {.size = ag_inset_size(ag_block_place(&layout->store, block)),
                        .moving = true,
                        .except = {page}};
    ag_fit fit;
    return ag_choose(layout, &search, &fit) && ag_add_move(layout, block, &fit);
}

static bool make_room(ag_layout *layout, const candidate *source, ag_layout_block block)
{
    ag_inset place = ag_block_place(&layout->store, block);
    bool thorough = layout->left.thorough;
    ag_survey survey = {
        .size = ag_inset_size(place),
        .except = source->page,
        .largest_evicted = ag_inset_area(place) - 1,
        .dearest = thorough ? 4 : 2,
        .seeds = thorough ? 32 : 4,
        .prospects = thorough ? 4 : 2,
    };
    if (!thorough && (layout->credit <= 0 || source->spare < source->capacity * 0.08))
        return false;
    return ag_open_window_for(layout, &survey, block);
}

static bool guests_wait_on(const ag_layout *layout, const ag_layout_page *page)
{
    for (size_t i = 0; i < layout->window_count; i++)
        if (layout->windows[i].guest_site.page == page)
            return true;
    return false;
}

static void give_up(ag_layout *layout, const candidate *source, uint32_t blocker)
{
    ag_layout_page *page = source->page;
    if (guests_wait_on(layout, page))
        return;
    /* With so much room elsewhere, the next page may do better, and may even go into this one. */
    if (!page->stuck && (layout->credit > 0 || layout->left.thorough) &&
        source->spare > source->capacity * 0.25)
        page->stuck = blocker;
    else
        layout->evacuate_after = layout->freed + ag_page_area(page) * 0.02 + 1;
}

static void empty_page(ag_layout *layout, const candidate *source)
{
    ag_layout_page *page = source->page;
    ag_listing listing = ag_list_movable(layout, (ag_site){page, page->whole}, AG_LARGEST_FIRST);
    for (size_t i = listing.first; i < listing.end; i++) {
        ag_layout_block block = ag_listed(layout, i);
        uint32_t area = ag_inset_area(ag_block_place(&layout->store, block));
        if (!ag_budget_allows(layout, area))
            break;
        if (move_off(layout, page, block) || make_room(layout, source, block))
            continue;
        /* Only a whole plan's search shows that the block is stuck. */
        if (ag_may_search(layout) || !layout->move_count)
            give_up(layout, source, area);
        break;
    }
    ag_end_listing(layout, listing);
}

bool ag_evacuate(ag_layout *layout)
{
    for (bool first = true;; first = false) {
        candidate source = emptiest(layout);
        int64_t margin = layout->left.thorough ? 0 : source.capacity * 0.04;
        if (!source.page || source.page->pinned_count || source.spare < margin)
            return !first;
        if (layout->freed < layout->evacuate_after)
            return true;
        empty_page(layout, &source);
        if (source.page->staying || (layout->move_count >= MOST_MOVES && !layout->left.thorough))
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
