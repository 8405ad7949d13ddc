#include "layout/windows.h"

ag_status ag_layout_resize_page(ag_layout *layout, uint32_t page, uint32_t width, uint32_t height)
{
    ag_layout_page *resized = layout->pages[page];
    ag_inset whole = ag_inset_at(0, 0, (int)width, (int)height);
    for (const ag_sheet *sheet = resized->sheets; sheet; sheet = sheet->next)
        AG_EACH_BIT(slot, sheet->used)
            if (!ag_inset_holds(whole, sheet->places[slot]))
                return AG_FULL;
    ag_close_windows_over(layout, (ag_site){resized, resized->whole});
    layout->capacity += (uint64_t)ag_inset_area(whole) - ag_page_area(resized);
    resized->whole = whole;
    resized->has_run = false;
    resized->lost = layout->order_stale = true;
    return AG_OK;
}

void ag_layout_bar(ag_layout *layout, uint32_t page, const ag_rect *rects, size_t count)
{
    layout->bar_count = count;
    for (size_t i = 0; i < count; i++)
        layout->bars[i] =
            (ag_site){layout->pages[page], ag_inset_at((int)rects[i].x, (int)rects[i].y,
                                                       (int)rects[i].width, (int)rects[i].height)};
}

ag_rect ag_layout_find_open_area(ag_layout *layout, uint32_t page, bool must_be_free, bool *is_free)
{
    ag_layout_page *open = layout->pages[page];
    ag_rect largest = {0}, whole = ag_inset_rect(open->whole);
    size_t buckets = ag_catch_up(layout, open) ? open->holes.bucket_count : 0;
    for (const ag_bucket *bucket = open->holes.buckets; buckets--; bucket++)
        for (size_t i = 0; i < bucket->count; i++)
            if (ag_inset_area(bucket->holes[i]) > ag_rect_area(largest))
                largest = ag_inset_rect(bucket->holes[i]);
    *is_free = must_be_free || 3 * ag_rect_area(largest) >= ag_page_area(open) - open->occupied;
    return *is_free ? largest
                    : (ag_rect){0, whole.height / 2, whole.width, whole.height - whole.height / 2};
}

void ag_layout_allow_moves_within_page(ag_layout *layout, bool allowed)
{
    layout->config.moves_within_page = allowed;
}

void ag_layout_tend(ag_layout *layout)
{
    for (size_t i = 0; i < layout->order_count; i++)
        if (layout->order[i]->vacated_count > 256)
            ag_catch_up(layout, layout->order[i]);
}

void ag_layout_tick(ag_layout *layout)
{
    (void)layout;
}

const char *ag_layout_validate(const ag_layout *layout)
{
    uint64_t capacity = 0;
    for (size_t i = 0; i < layout->order_count; i++)
        capacity += ag_page_area(layout->order[i]);
    return capacity == layout->capacity ? NULL : "the capacity is not that of the pages";
}

bool ag_layout_block_is(const ag_layout *layout, ag_layout_block block, uint32_t page, ag_rect rect)
{
    const ag_sheet *sheet = block / AG_SHEET_BLOCKS < layout->store.sheet_capacity
                                ? ag_block_sheet(&layout->store, block)
                                : NULL;
    return sheet && sheet->used >> block % AG_SHEET_BLOCKS & 1 && sheet->page->index == page &&
           ag_rect_equal(ag_inset_rect(sheet->places[block % AG_SHEET_BLOCKS]), rect);
}
