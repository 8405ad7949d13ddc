#include "layout/state.h"

ag_status ag_layout_create(ag_heap *heap, const ag_layout_config *config, ag_layout **layout)
{
    ag_layout *made = ag_alloc(heap, sizeof *made);
    if (!made)
        return AG_OUT_OF_MEMORY;
    *made = (ag_layout){.heap = heap, .config = *config, .block_count = 1};
    *layout = made;
    return AG_OK;
}

void ag_layout_destroy(ag_layout *layout)
{
    if (!layout)
        return;
    ag_heap *heap = layout->heap;
    for (size_t i = 0; i < layout->page_capacity; i++)
        ag_space_release(&layout->pages[i].space, heap);
    ag_free(heap, layout->pages, layout->page_capacity * sizeof *layout->pages);
    ag_free(heap, layout->blocks, layout->block_capacity * sizeof *layout->blocks);
    ag_free(heap, layout->moves, layout->move_capacity * sizeof *layout->moves);
    ag_free(heap, layout, sizeof *layout);
}

ag_status ag_layout_open_page(ag_layout *layout, uint32_t page, uint32_t width, uint32_t height)
{
    ag_layout_page made = {.width = width, .height = height, .open = true};
    if (!AG_GROW(layout->heap, layout->pages, layout->page_capacity, (size_t)page + 1))
        return AG_OUT_OF_MEMORY;
    if (!ag_space_give(&made.space, layout->heap, ag_inset_at(0, 0, (int)width, (int)height)))
        return AG_OUT_OF_MEMORY;
    layout->pages[page] = made;
    return AG_OK;
}

void ag_layout_seal_page(ag_layout *layout, uint32_t page)
{
    layout->pages[page].sealed = true;
}

static void recycle_vacated(ag_layout *layout, ag_layout_page *page)
{
    ag_layout_block block = page->vacated;
    page->vacated = layout->blocks[block].next;
    layout->blocks[block] = (ag_block_record){.next = layout->unused};
    layout->unused = block;
}

void ag_layout_close_page(ag_layout *layout, uint32_t page)
{
    ag_layout_page *closed = &layout->pages[page];
    while (closed->vacated)
        recycle_vacated(layout, closed);
    ag_space_release(&closed->space, layout->heap);
    *closed = (ag_layout_page){0};
}

uint64_t ag_layout_rank(uint32_t width, uint32_t height)
{
    return (uint64_t)height << 16 | width;
}

ag_status ag_layout_find_on(ag_layout *layout, uint32_t page, int width, int height,
                            ag_inset *place)
{
    ag_layout_page *on = &layout->pages[page];
    if (!on->open || on->sealed)
        return AG_FULL;
    for (; on->vacated; recycle_vacated(layout, on))
        if (!ag_space_give(&on->space, layout->heap, layout->blocks[on->vacated].place))
            return AG_OUT_OF_MEMORY;
    return ag_space_find(&on->space, width, height, place) ? AG_OK : AG_FULL;
}

ag_status ag_layout_find(ag_layout *layout, uint32_t except, int width, int height, uint32_t *page,
                         ag_inset *place)
{
    const ag_layout_page *best = NULL;
    for (uint32_t i = 0; i < layout->page_capacity; i++) {
        if (i == except || (best && layout->pages[i].staying <= best->staying))
            continue;
        ag_status status = ag_layout_find_on(layout, i, width, height, place);
        if (status == AG_OUT_OF_MEMORY)
            return status;
        if (status == AG_OK) {
            best = &layout->pages[i];
            *page = i;
        }
    }
    return best ? AG_OK : AG_FULL;
}

static bool stays(int state)
{
    return state >= AG_ARRIVING && state <= AG_PINNED;
}

void ag_layout_set_state(ag_layout *layout, ag_layout_block block, int state)
{
    ag_block_record *changed = &layout->blocks[block];
    int64_t sign = (int)stays(state) - (int)stays(changed->state);
    layout->pages[changed->page].staying += (uint64_t)(sign * ag_inset_area(changed->place));
    changed->state = (uint8_t)state;
}

ag_status ag_layout_occupy(ag_layout *layout, uint32_t page, ag_inset place, ag_layout_spot *spot)
{
    if (!AG_GROW(layout->heap, layout->blocks, layout->block_capacity, layout->block_count + 1) ||
        !ag_space_take(&layout->pages[page].space, layout->heap, place))
        return AG_OUT_OF_MEMORY;
    ag_layout_block block = layout->unused ? layout->unused : (uint32_t)layout->block_count++;
    layout->unused = layout->blocks[block].next;
    layout->blocks[block] = (ag_block_record){.place = place, .page = (uint16_t)page};
    ag_layout_set_state(layout, block, AG_ARRIVING);
    *spot = (ag_layout_spot){block, page, ag_inset_rect(place), false};
    return AG_OK;
}

ag_status ag_layout_place(ag_layout *layout, uint32_t width, uint32_t height, bool may_rotate,
                          ag_layout_spot *spot)
{
    uint32_t page = 0;
    ag_inset place = 0;
    ag_status status = ag_layout_find(layout, UINT32_MAX, (int)width, (int)height, &page, &place);
    bool rotated = status == AG_FULL && may_rotate;
    if (rotated)
        status = ag_layout_find(layout, UINT32_MAX, (int)height, (int)width, &page, &place);
    if (status == AG_OK)
        status = ag_layout_occupy(layout, page, place, spot);
    if (status == AG_OK)
        spot->rotated = rotated;
    return status;
}

void ag_layout_want(ag_layout *layout, uint32_t width, uint32_t height, bool waiting)
{
    (void)width;
    (void)height;
    layout->waiting |= waiting;
}

void ag_layout_settle(ag_layout *layout, ag_layout_block block, uint32_t owner, bool pinned)
{
    layout->blocks[block].owner = owner;
    ag_layout_set_state(layout, block, pinned ? AG_PINNED : AG_LIVE);
}

void ag_layout_retire(ag_layout *layout, ag_layout_block block)
{
    ag_layout_set_state(layout, block, AG_RETIRED);
}

void ag_layout_free(ag_layout *layout, ag_layout_block block)
{
    ag_layout_page *page = &layout->pages[layout->blocks[block].page];
    ag_layout_set_state(layout, block, AG_VACATED);
    layout->blocks[block].next = page->vacated;
    page->vacated = block;
}
