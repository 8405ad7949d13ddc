#include "layout/place/choose.h"

#include "layout/place/loose.h"
#include "layout/place/rows.h"

/* Among more pages than these together, a search goes on from where the last one ended, and then
 * looks at the emptiest. Only at the cap, or for a move, does it try the rest. */
enum { NEXT_PAGES = 16, EMPTIEST_PAGES = 8 };

typedef enum method { IN_GAP, IN_ROW, LOOSE } method;

static AG_ALWAYS_INLINE bool try_page(ag_layout *layout, ag_layout_page *page,
                                      const ag_search *search, method how, ag_fit *fit)
{
    ag_count_steps(layout, 1);
    if (page == search->except)
        return false;
    if (how == LOOSE)
        return !ag_known_to_miss(page, search->size, search->may_rotate) &&
               ag_choose_loose(layout, page, search, fit);
    return ag_choose_gap(layout, page, search, fit) ||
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
    bool must_try_all = how == LOOSE && (!search->adding || ag_at_cap(layout));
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
    return count > NEXT_PAGES + EMPTIEST_PAGES ? try_many(layout, count, search, how, fit)
                                               : try_in_order(layout, 0, count, search, how, fit);
}

bool ag_choose(ag_layout *layout, const ag_search *search, ag_fit *fit)
{
    if (ag_belongs_in_row(layout, search->size)) {
        if (try_pages(layout, search, IN_ROW, fit))
            return true;
    } else if (layout->store.row_count && try_pages(layout, search, IN_GAP, fit)) {
        return true;
    }
    return try_pages(layout, search, LOOSE, fit);
}
