/* A layout, and the opening, resizing and closing of its pages. */
#include "base/assert.h"
#include "layout/state.h"

ag_status ag_layout_create(ag_heap *heap, const ag_layout_config *config, ag_layout **layout)
{
    ag_layout *made = ag_alloc_zeroed(heap, sizeof *made);
    if (!made)
        return AG_OUT_OF_MEMORY;
    ag_store_init(&made->store, heap);
    made->config = *config;
    made->history.lifetimes = ag_lifetimes_unknown();
    *layout = made;
    return AG_OK;
}

void ag_layout_destroy(ag_layout *layout)
{
    if (!layout)
        return;
    ag_heap *heap = ag_layout_heap(layout);
    ag_sort_pages(layout);
    for (size_t i = 0; i < layout->page_capacity; i++)
        if (layout->pages[i])
            ag_page_destroy(&layout->store, layout->pages[i]);
    ag_store_release(&layout->store);
    ag_free(heap, layout->pages, layout->page_capacity * sizeof *layout->pages);
    ag_free(heap, layout->order.pages, layout->order.capacity * sizeof *layout->order.pages);
    ag_insets_release(&layout->obstacles, heap);
    ag_free(heap, layout, sizeof *layout);
}

void ag_layout_set_max_pages(ag_layout *layout, uint32_t max_pages)
{
    layout->config.max_pages = max_pages;
}

void ag_layout_allow_moves_within_page(ag_layout *layout, bool allowed)
{
    layout->config.moves_within_page = allowed;
}

ag_status ag_layout_open_page(ag_layout *layout, uint32_t page, uint32_t width, uint32_t height)
{
    ag_heap *heap = ag_layout_heap(layout);
    ag_page_order *order = &layout->order;
    AG_ASSERT(page < AG_MAX_PAGES && !ag_find_page(layout, page));
    if (!AG_GROW(heap, layout->pages, layout->page_capacity, (size_t)page + 1) ||
        !AG_GROW(heap, order->pages, order->capacity, order->count + 1))
        return AG_OUT_OF_MEMORY;
    ag_layout_page *opened =
        ag_page_create(&layout->store, page, ag_inset_at(0, 0, (int)width, (int)height));
    if (!opened)
        return AG_OUT_OF_MEMORY;
    opened->serial = ++layout->pages_opened;
    layout->pages[page] = opened;
    ag_page_order_add(order, &layout->store, opened);
    ag_note_page_change(layout, page);
    layout->order_stale = true;
    layout->history.most_pages = AG_MAX(layout->history.most_pages, order->count);
    layout->history.resized_at = layout->history.ticks;
    return AG_OK;
}

void ag_layout_seal_page(ag_layout *layout, uint32_t page)
{
    ag_layout_page *sealed = layout->pages[page];
    if (sealed->sealed)
        return;
    ag_page_order_remove(&layout->order, &layout->store, sealed);
    sealed->sealed = true;
    ag_note_page_change(layout, page);
    layout->shrink_goal = 0;
    if (layout->bar.page == sealed)
        layout->bar.page = NULL;
    for (size_t i = layout->windows.count; i--;) {
        const ag_window *window = &layout->windows.items[i];
        if (window->page == page || (window->mover && window->mover_page == page))
            ag_close_window(layout, i);
    }
}

void ag_layout_close_page(ag_layout *layout, uint32_t page)
{
    ag_layout_seal_page(layout, page);
    ag_sort_pages(layout);
    ag_page_destroy(&layout->store, layout->pages[page]);
    layout->pages[page] = NULL;
    ag_note_page_change(layout, page);
}

void ag_set_page_size(ag_layout *layout, ag_layout_page *page, ag_inset whole)
{
    if (!page->sealed)
        ag_page_order_remove(&layout->order, &layout->store, page);
    ag_page_set_whole(&layout->store, page, whole);
    if (!page->sealed)
        ag_page_order_add(&layout->order, &layout->store, page);
    ag_sort_pages(layout);
}

static bool has_block_past(ag_layout *layout, ag_layout_page *page, ag_inset inner, int side)
{
    return ag_has_side(ag_inset_beyond(page->whole, inner), side) &&
           ag_site_has_block(&layout->store,
                             (ag_site){page, ag_inset_past(page->whole, inner, side)});
}

bool ag_has_block_outside(ag_layout *layout, ag_layout_page *page, ag_inset inner)
{
    return has_block_past(layout, page, inner, AG_RIGHT) ||
           has_block_past(layout, page, inner, AG_BOTTOM);
}

/* No block lies past that side of `inner`, but the empty part of a row may. */
static bool cut_rows(ag_layout *layout, ag_layout_page *page, ag_inset inner, int side)
{
    if (!ag_has_side(ag_inset_beyond(page->whole, inner), side))
        return true;
    ag_slab_index *rows = &page->slabs[AG_ROWS];
    ag_slab_walk walk = ag_walk_from(rows, ag_inset_past(page->whole, inner, side), 0);
    for (ag_slab *row; (row = ag_walk_next(&walk));) {
        if (side == AG_BOTTOM) {
            if (!ag_row_dissolve(&layout->store, row))
                return false;
            continue;
        }
        ag_store_change(&layout->store, row->number);
        row->has.row = ag_inset_meet(row->has.row, inner);
        row->longest_gap = ag_row_longest_gap(row);
        ag_slab_set_bounds(rows, row, row->has.row);
        ag_row_file(page->bins, row);
    }
    return true;
}

ag_status ag_layout_resize_page(ag_layout *layout, uint32_t page, uint32_t width, uint32_t height)
{
    ag_layout_page *resized = layout->pages[page];
    ag_inset whole = ag_inset_at(0, 0, (int)width, (int)height);
    if (ag_has_block_outside(layout, resized, whole))
        return AG_FULL;
    /* What was freed outside must be part of the holes before that is cut off. */
    bool caught_up = ag_inset_holds(whole, resized->whole)
                         ? ag_catch_up(layout, resized)
                         : ag_page_catch_up(&layout->store, resized, UINT64_MAX);
    if (!caught_up || !cut_rows(layout, resized, whole, AG_BOTTOM))
        return AG_OUT_OF_MEMORY;
    cut_rows(layout, resized, whole, AG_RIGHT);
    ag_close_windows_over(layout, (ag_site){resized, resized->whole});
    ag_set_page_size(layout, resized, whole);
    ag_note_page_change(layout, page);
    layout->shrink_goal = 0;
    layout->history.demand.short_periods = 0;
    layout->history.resized_at = layout->history.ticks;
    layout->history.resizes++;
    layout->history.events++;
    return AG_OK;
}
