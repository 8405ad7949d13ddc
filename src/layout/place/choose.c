#include "layout/place/choose.h"

#include "layout/place/apart.h"
#include "layout/place/loose.h"
#include "layout/place/rows.h"

/* Among more pages than these together, a search goes on from where the last one ended, and then
 * looks at the emptiest. Only at the cap, or for a move, does it try the rest. */
enum { NEXT_PAGES = 16, EMPTIEST_PAGES = 8 };
enum { NEARLY_EMPTY_PART = 4 };

/* An add keeps a page open for as long as it lasts, so where all are fleeting, the longer a page
 * has had none, the more of it must be free for one to be worth that. */
enum { PERCENT_FREE_FOR_LAG = 24, MOST_PERCENT_FREE = 42 };

static inline bool is_left_to_empty(const ag_layout *layout, const ag_layout_page *page,
                                    const ag_search *search)
{
    const ag_history *history = &layout->history;
    if (!history->lifetimes.fleeting || !search->may_open_page)
        return false;
    uint64_t percent =
        AG_MIN((history->ticks - page->last_add) * PERCENT_FREE_FOR_LAG / history->lifetimes.lag,
               MOST_PERCENT_FREE);
    return (uint64_t)(ag_page_area(page) - page->occupied) * 100 < percent * ag_page_area(page);
}

typedef enum method { IN_GAP, IN_ROW, LOOSE } method;

static AG_ALWAYS_INLINE bool try_page(ag_layout *layout, ag_layout_page *page,
                                      const ag_search *search, method how, ag_fit *fit)
{
    ag_count_steps(layout, 1);
    if (page == search->except || is_left_to_empty(layout, page, search))
        return false;
    if (how == LOOSE)
        return !ag_known_to_miss(page, search->size, search->may_rotate) &&
               ag_choose_loose(layout, page, search, fit);
    return (ag_may_have_gap(page, search->size) && ag_choose_gap(layout, page, search, fit)) ||
           (how == IN_ROW && ag_choose_new_row(layout, page, search, fit));
}

static AG_ALWAYS_INLINE bool try_in_order(ag_layout *layout, size_t first, size_t end,
                                          const ag_search *search, method how, ag_fit *fit)
{
    for (size_t i = first; i < end; i++)
        if (try_page(layout, layout->order.pages[i], search, how, fit))
            return true;
    return false;
}

/* Sprites that come together tend to go together. */
static bool try_with_newest(ag_layout *layout, const ag_search *search, method how, ag_fit *fit)
{
    for (size_t i = 0; i < layout->order.count; i++) {
        ag_layout_page *page = layout->order.pages[i];
        if (page->last_add == layout->history.ticks && try_page(layout, page, search, how, fit))
            return true;
    }
    return false;
}

/* Goes round the first `pages` of the order. */
static bool try_in_turn(ag_layout *layout, size_t pages, size_t tries, const ag_search *search,
                        method how, ag_fit *fit)
{
    for (size_t *at = &layout->next_searched; tries--; ++*at) {
        *at = *at < pages ? *at : 0;
        if (try_page(layout, layout->order.pages[*at], search, how, fit))
            return true;
    }
    return false;
}

static bool try_many(ag_layout *layout, size_t count, const ag_search *search, method how,
                     ag_fit *fit)
{
    size_t fuller = count - EMPTIEST_PAGES;
    bool must_try_all = how == LOOSE && !search->may_open_page;
    return try_in_turn(layout, fuller, NEXT_PAGES, search, how, fit) ||
           try_in_order(layout, fuller, count, search, how, fit) ||
           (must_try_all && try_in_turn(layout, fuller, fuller - NEXT_PAGES, search, how, fit));
}

static AG_ALWAYS_INLINE bool try_pages(ag_layout *layout, const ag_search *search, method how,
                                       ag_fit *fit)
{
    if (search->only)
        return try_page(layout, search->only, search, how, fit);
    size_t count = search->skip_drained ? ag_pages_in_use(&layout->order) : layout->order.count;
    if (count > NEXT_PAGES + EMPTIEST_PAGES)
        return try_many(layout, count, search, how, fit);
    return (search->may_open_page && layout->history.lifetimes.fleeting &&
            try_with_newest(layout, search, how, fit)) ||
           try_in_order(layout, 0, count, search, how, fit);
}

/* Small blocks fill the last cracks of the other pages before they keep a nearly empty one open. */
static bool try_fuller_pages(ag_layout *layout, const ag_search *search, ag_fit *fit)
{
    size_t count = ag_pages_in_use(&layout->order);
    if (!count || count > NEXT_PAGES + EMPTIEST_PAGES || !search->adding)
        return false;
    const ag_layout_page *last = layout->order.pages[count - 1];
    count -= last->staying < ag_page_area(last) / NEARLY_EMPTY_PART;
    return count < layout->order.count && (try_in_order(layout, 0, count, search, IN_ROW, fit) ||
                                           try_in_order(layout, 0, count, search, LOOSE, fit));
}

bool ag_choose(ag_layout *layout, const ag_search *search, ag_fit *fit)
{
    if (layout->history.demand.large_passing && !search->only &&
        layout->order.count <= NEXT_PAGES + EMPTIEST_PAGES && ag_choose_apart(layout, search, fit))
        return true;
    if (ag_belongs_in_row(layout, search->size)) {
        if (try_fuller_pages(layout, search, fit) || try_pages(layout, search, IN_ROW, fit))
            return true;
    } else if (layout->store.row_count && try_pages(layout, search, IN_GAP, fit)) {
        return true;
    }
    return try_pages(layout, search, LOOSE, fit);
}
