#include "layout/choose.h"
#include "layout/windows.h"

ag_status ag_layout_create(ag_heap *heap, const ag_layout_config *config, ag_layout **layout)
{
    ag_layout *made = ag_alloc_zeroed(heap, sizeof *made);
    if (!made)
        return AG_OUT_OF_MEMORY;
    made->store.work.heap = heap;
    made->config = *config;
    *layout = made;
    return AG_OK;
}

void ag_layout_destroy(ag_layout *layout)
{
    if (!layout)
        return;
    ag_heap *heap = ag_layout_heap(layout);
    for (size_t i = 0; i < layout->page_capacity; i++)
        if (layout->pages[i])
            ag_page_destroy(&layout->store, layout->pages[i]);
    ag_page_store_release(&layout->store);
    ag_free(heap, layout->pages, layout->page_capacity * sizeof *layout->pages);
    ag_free(heap, layout->order, layout->order_capacity * sizeof *layout->order);
    ag_free(heap, layout->moves, layout->move_capacity * sizeof *layout->moves);
    ag_free(heap, layout->listed.items, layout->listed.capacity * sizeof *layout->listed.items);
    ag_insets_release(&layout->obstacles, heap);
    ag_free(heap, layout, sizeof *layout);
}

ag_status ag_layout_open_page(ag_layout *layout, uint32_t page, uint32_t width, uint32_t height)
{
    ag_heap *heap = ag_layout_heap(layout);
    if (!AG_GROW(heap, layout->pages, layout->page_capacity, (size_t)page + 1) ||
        !AG_GROW(heap, layout->order, layout->order_capacity, layout->order_count + 1))
        return AG_OUT_OF_MEMORY;
    layout->pages[page] = ag_page_create(&layout->store, page, (ag_size){(int)width, (int)height});
    if (!layout->pages[page])
        return AG_OUT_OF_MEMORY;
    layout->order[layout->order_count++] = layout->pages[page];
    layout->most_pages = AG_MAX(layout->most_pages, layout->order_count);
    layout->capacity += (uint64_t)width * height;
    return AG_OK;
}

void ag_layout_seal_page(ag_layout *layout, uint32_t page)
{
    ag_layout_page *sealed = layout->pages[page];
    if (sealed->sealed)
        return;
    sealed->sealed = true;
    size_t kept = 0;
    for (size_t i = 0; i < layout->order_count; i++)
        if (layout->order[i] != sealed)
            layout->order[kept++] = layout->order[i];
    layout->order_count = kept;
    layout->capacity -= ag_page_area(sealed);
    for (size_t i = layout->window_count; i--;)
        if (layout->windows[i].site.page == sealed || layout->windows[i].guest_site.page == sealed)
            ag_close_window(layout, i);
}

void ag_layout_close_page(ag_layout *layout, uint32_t page)
{
    ag_layout_seal_page(layout, page);
    ag_page_destroy(&layout->store, layout->pages[page]);
    layout->pages[page] = NULL;
}

static uint64_t precedence(const ag_layout_page *page)
{
    return (uint64_t)(page->pinned_count > 0) << 33 | (uint64_t)(page->stuck > 0) << 32 |
           page->staying;
}

/* By insertion, since the order changes little between calls. */
void ag_sort_pages(ag_layout *layout)
{
    ag_layout_page **order = layout->order;
    uint64_t staying = 0;
    for (size_t i = 0; i < layout->order_count; i++) {
        ag_layout_page *page = order[i];
        size_t at = i;
        for (; at && precedence(order[at - 1]) < precedence(page); at--)
            order[at] = order[at - 1];
        order[at] = page;
        staying += page->staying;
    }
    layout->order_stale = false;
    layout->crowded = ag_at_cap(layout) && staying > layout->capacity / 2;
}

uint64_t ag_layout_rank(uint32_t width, uint32_t height)
{
    return (uint64_t)height << 16 | width;
}

bool ag_occupy(ag_layout *layout, const ag_fit *fit, ag_layout_spot *spot)
{
    ag_layout_block block = ag_page_add_block(&layout->store, fit);
    if (block)
        *spot =
            (ag_layout_spot){block, fit->site.page->index, ag_inset_rect(fit->site.place), false};
    return ag_had_memory(layout, block);
}

static bool find_place(ag_layout *layout, ag_search search, ag_fit *fit)
{
    if (!layout->window_count)
        return ag_choose(layout, &search, fit);
    /* To land on a page that is being emptied would undo more than to spoil a window. */
    for (size_t i = 0; i < layout->window_count; i++)
        if (layout->windows[i].evacuating)
            search.except = layout->windows[i].guest_site.page;
    if (ag_find_own_window(layout, search.size, search.may_rotate, fit) ||
        ag_choose(layout, &search, fit))
        return true;
    search.into_windows = true;
    search.except = NULL;
    return ag_choose(layout, &search, fit);
}

ag_status ag_layout_place(ag_layout *layout, uint32_t width, uint32_t height, bool may_rotate,
                          ag_layout_spot *spot)
{
    ag_search search = {{(int)width, (int)height}, may_rotate, .adding = true};
    ag_fit fit;
    layout->out_of_memory = false;
    if (layout->order_stale)
        ag_sort_pages(layout);
    if (!find_place(layout, search, &fit) || layout->out_of_memory ||
        !ag_occupy(layout, &fit, spot))
        return layout->out_of_memory ? AG_OUT_OF_MEMORY : AG_FULL;
    if (layout->window_count)
        ag_close_windows_over(layout, fit.site);
    spot->rotated = spot->rect.width != width;
    ag_demand_add(&layout->demand, search.size);
    return AG_OK;
}

void ag_layout_want(ag_layout *layout, uint32_t width, uint32_t height, bool waiting)
{
    ag_size size = {(int)width, (int)height};
    /* The caller refuses what can never fit, so this one is meant to be rotated. */
    if (layout->order_count && !ag_size_holds(ag_inset_size(layout->order[0]->whole), size))
        size = ag_size_turned(size);
    if (ag_demand_want(&layout->demand, size, waiting))
        ag_renew_patience(layout);
}

static void wake(ag_layout *layout)
{
    layout->quiet_plans = 0;
    layout->compact = false;
}

void ag_layout_settle(ag_layout *layout, ag_layout_block block, uint32_t owner, bool pinned)
{
    ag_block_set(&layout->store, block, pinned ? AG_PINNED : AG_LIVE, owner);
    wake(layout);
}

void ag_layout_retire(ag_layout *layout, ag_layout_block block)
{
    ag_block_state state = ag_block_state_of(&layout->store, block);
    /* The two ends of a move are no change of the caller's. */
    if (state != AG_ARRIVING && state < AG_LEAVING)
        layout->demand.removed += ag_inset_area(ag_block_place(&layout->store, block));
    ag_block_set(&layout->store, block, AG_RETIRED, 0);
    layout->order_stale = true;
}

void ag_layout_free(ag_layout *layout, ag_layout_block block)
{
    uint32_t area = ag_inset_area(ag_block_place(&layout->store, block));
    /* Nor is an add that is taken back, as the rest of a group is each time that one misfits. */
    if (ag_block_state_of(&layout->store, block) == AG_ARRIVING)
        layout->demand.added -= AG_MIN(layout->demand.added, area);
    layout->freed += area;
    wake(layout);
    ag_layout_page *page = ag_block_sheet(&layout->store, block)->page;
    ag_block_free(&layout->store, block);
    /* Without plans nothing else would close a window whose add has stopped waiting. */
    if (layout->window_count && !page->block_count)
        ag_close_windows_over(layout, (ag_site){page, page->whole});
}
