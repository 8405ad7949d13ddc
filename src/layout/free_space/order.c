#include "layout/free_space/order.h"

static uint32_t level_of(const ag_layout_page *page)
{
    if (!page->staying)
        return 0;
    uint32_t tier = page->pinned_count ? 2 : page->stuck > 0;
    uint64_t fullness = (uint64_t)(page->staying - 1) * AG_FULLNESS_LEVELS / ag_page_area(page);
    /* The planner's copy may have more blocks than area, until it has heard of every change. */
    return 1 + tier * AG_FULLNESS_LEVELS + (uint32_t)AG_MIN(fullness, AG_FULLNESS_LEVELS - 1);
}

static void swap_to(ag_page_order *order, ag_layout_page *page, uint32_t position)
{
    ag_layout_page *other = order->pages[position];
    order->pages[other->rank.position = page->rank.position] = other;
    order->pages[page->rank.position = position] = page;
}

static void rank(ag_page_order *order, ag_layout_page *page, uint32_t level, uint32_t staying)
{
    order->staying += (uint64_t)staying - page->rank.staying;
    page->rank.staying = staying;
    if (!level != !page->rank.level)
        order->drained_area += level ? -(uint64_t)ag_page_area(page) : ag_page_area(page);
    for (; page->rank.level < level; page->rank.level++)
        swap_to(order, page, order->above[page->rank.level]++);
    for (; page->rank.level > level; page->rank.level--)
        swap_to(order, page, --order->above[page->rank.level - 1]);
}

void ag_page_order_add(ag_page_order *order, ag_store *store, ag_layout_page *page)
{
    page->rank.position = (uint32_t)order->count;
    order->pages[order->count++] = page;
    order->area += ag_page_area(page);
    order->drained_area += ag_page_area(page);
    ag_page_unrank(store, page);
}

void ag_page_order_remove(ag_page_order *order, ag_store *store, ag_layout_page *page)
{
    ag_page_order_update(order, store);
    rank(order, page, 0, 0);
    swap_to(order, page, (uint32_t)--order->count);
    order->area -= ag_page_area(page);
    order->drained_area -= ag_page_area(page);
}

void ag_page_order_update(ag_page_order *order, ag_store *store)
{
    for (ag_layout_page *page; (page = store->unranked); store->unranked = page->rank.next_stale) {
        page->rank.is_stale = false;
        if (!page->sealed)
            rank(order, page, level_of(page), page->staying);
    }
}
