/* The pages that are not sealed, in the order they are filled: those that cannot be emptied first,
 * then the fullest. They are sorted only by level, so that a small change costs a swap or none. */
#ifndef AG_LAYOUT_ORDER_H
#define AG_LAYOUT_ORDER_H

#include "layout/free_space/page.h"

/* Level 0 is for pages that have nothing staying. Above it lie the levels of ordinary pages, of
 * stuck ones, and of those with pins. */
enum { AG_FULLNESS_LEVELS = 128, AG_PAGE_LEVELS = 1 + 3 * AG_FULLNESS_LEVELS };

/* All zeros is an empty order. */
typedef struct ag_page_order {
    ag_layout_page **pages;
    size_t count, capacity;
    uint64_t area;
    /* These are as of the last update. */
    uint64_t staying;
    uint64_t drained_area;          /* of the pages of level 0 */
    uint16_t above[AG_PAGE_LEVELS]; /* how many pages have a higher level */
} ag_page_order;

/* There is room in `pages`. */
void ag_page_order_add(ag_page_order *order, ag_store *store, ag_layout_page *page);
void ag_page_order_remove(ag_page_order *order, ag_store *store, ag_layout_page *page);
/* Ranks the pages that have changed. */
void ag_page_order_update(ag_page_order *order, ag_store *store);

/* The pages that have anything staying, which come first. */
static inline size_t ag_pages_in_use(const ag_page_order *order)
{
    return order->above[0];
}

#endif
