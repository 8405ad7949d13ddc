#include "layout/moves.h"

enum { MOST_LISTED = 4096 };

static void spend(ag_layout *layout, int64_t area)
{
    layout->left.area -= area;
    if (layout->left.thorough)
        return;
    layout->credit -= area;
    layout->patience -= area;
}

bool ag_add_move(ag_layout *layout, ag_layout_block from, const ag_fit *to)
{
    if (!ag_had_memory(layout, AG_GROW(ag_layout_heap(layout), layout->moves, layout->move_capacity,
                                       layout->move_count + 1)))
        return false;
    ag_layout_move *move = &layout->moves[layout->move_count];
    move->owner = ag_block_owner(&layout->store, from);
    move->from = from;
    if (!ag_occupy(layout, to, &move->to))
        return false;
    ag_block_set(&layout->store, from, AG_LEAVING, move->owner);
    layout->move_count++;
    layout->left.effort -= AG_EFFORT_OF_MOVE;
    spend(layout, ag_inset_area(to->site.place));
    return true;
}

void ag_keep_moves(ag_layout *layout, size_t count)
{
    while (layout->move_count > count) {
        const ag_layout_move *move = &layout->moves[--layout->move_count];
        ag_block_free(&layout->store, move->to.block);
        ag_block_set(&layout->store, move->from, AG_LIVE, move->owner);
        layout->left.effort -= AG_EFFORT_OF_MOVE;
        spend(layout, -(int64_t)ag_rect_area(move->to.rect));
    }
}

void ag_trim_moves(ag_layout *layout)
{
    while (layout->left.area < 0 && layout->move_count > 1)
        ag_keep_moves(layout, layout->move_count - 1);
}

/* By the power of two of the area, and within that so that equal heights come in a row. */
static uint32_t size_key(ag_inset place)
{
    uint32_t magnitude = 31 - (uint32_t)__builtin_clz(ag_inset_area(place));
    return magnitude << 27 | (uint32_t)(ag_inset_height(place) - 1) << 12 |
           (uint32_t)AG_MIN(ag_inset_width(place), 0xfff);
}

/* Shell's sort, since qsort may allocate behind the caller's hooks. */
static void sort_descending(uint64_t *items, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap < 16 ? 1 : gap * 3 / 11 | 1;
        for (size_t i = gap; i < count; i++) {
            uint64_t item = items[i];
            size_t at = i;
            for (; at >= gap && items[at - gap] < item; at -= gap)
                items[at] = items[at - gap];
            items[at] = item;
        }
    }
}

ag_listing ag_list_movable(ag_layout *layout, ag_site site, ag_listing_order order)
{
    ag_block_list *list = &layout->listed;
    size_t first = list->count, most = layout->left.thorough ? SIZE_MAX : MOST_LISTED;
    for (const ag_sheet *sheet = site.page->sheets; sheet && list->count - first < most;
         sheet = sheet->next) {
        if (!ag_had_memory(layout, AG_GROW(ag_layout_heap(layout), list->items, list->capacity,
                                           list->count + AG_SHEET_BLOCKS)))
            break;
        AG_EACH_BIT(slot, sheet->movable & ag_sheet_overlapping(sheet, site.place)) {
            ag_inset place = sheet->places[slot];
            uint64_t key = order == AG_LARGEST_FIRST ? size_key(place) : (uint32_t)place;
            list->items[list->count++] = key << 32 | ag_sheet_block(sheet, slot);
        }
        layout->left.effort -= AG_EFFORT_OF_SCAN;
    }
    if (list->count > first)
        sort_descending(list->items + first, list->count - first);
    layout->left.effort -= AG_EFFORT_OF_SCAN * (int64_t)(list->count - first);
    return (ag_listing){first, list->count};
}

bool ag_list_large(ag_layout *layout, const ag_layout_page *page, ag_size least)
{
    ag_insets *list = &layout->obstacles;
    for (const ag_sheet *sheet = page->sheets; sheet; sheet = sheet->next) {
        if (!ag_had_memory(layout,
                           ag_insets_reserve(list, ag_layout_heap(layout), AG_SHEET_BLOCKS)))
            return false;
        AG_EACH_BIT(slot, sheet->movable & ag_scan_fitting(sheet->places, AG_SHEET_BLOCKS, least))
            list->items[list->count++] = sheet->places[slot];
        layout->left.effort -= 2 * AG_EFFORT_OF_SCAN;
    }
    return true;
}
