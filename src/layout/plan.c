#include "layout/state.h"

static ag_status add_move(ag_layout *layout, ag_layout_block from, uint32_t page, ag_inset place)
{
    if (!AG_GROW(layout->heap, layout->moves, layout->move_capacity, layout->move_count + 1))
        return AG_OUT_OF_MEMORY;
    ag_layout_move *move = &layout->moves[layout->move_count];
    *move = (ag_layout_move){.owner = layout->blocks[from].owner, .from = from};
    ag_status status = ag_layout_occupy(layout, page, place, &move->to);
    layout->move_count += status == AG_OK;
    return status;
}

static void keep_moves(ag_layout *layout, size_t count)
{
    while (layout->move_count > count)
        ag_layout_free(layout, layout->moves[--layout->move_count].to.block);
}

static ag_status finish(ag_layout *layout, ag_status status, uint64_t budget, ag_layout_plan *plan)
{
    size_t count = 0;
    for (uint64_t area = 0; status == AG_OK && count < layout->move_count; count++) {
        area += ag_rect_area(layout->moves[count].to.rect);
        if (count && area > budget)
            break;
        ag_layout_set_state(layout, layout->moves[count].from, AG_LEAVING);
    }
    keep_moves(layout, count);
    *plan = (ag_layout_plan){layout->moves, count};
    layout->move_count = 0;
    return status == AG_FULL ? AG_OK : status;
}

/* Moves all of the emptiest page to the others, or nothing. */
static ag_status evacuate(ag_layout *layout)
{
    uint32_t victim = UINT32_MAX;
    uint64_t least = UINT64_MAX, room = 0;
    for (uint32_t i = 0; i < layout->page_capacity; i++) {
        const ag_layout_page *page = &layout->pages[i];
        if (!page->staying || page->sealed)
            continue;
        room += (uint64_t)page->width * page->height - page->staying;
        if (page->staying < least) {
            least = page->staying;
            victim = i;
        }
    }
    if (victim == UINT32_MAX ||
        room < (uint64_t)layout->pages[victim].width * layout->pages[victim].height)
        return AG_FULL;
    ag_status status = AG_OK;
    for (ag_layout_block i = 1; status == AG_OK && i < layout->block_count; i++) {
        ag_block_record block = layout->blocks[i];
        if (block.page != victim || block.state != AG_LIVE)
            continue;
        uint32_t page = 0;
        ag_inset place = 0;
        status = ag_layout_find(layout, victim, ag_inset_width(block.place),
                                ag_inset_height(block.place), &page, &place);
        if (status == AG_OK)
            status = layout->pages[page].staying ? add_move(layout, i, page, place) : AG_FULL;
    }
    if (status != AG_OK)
        keep_moves(layout, 0);
    return status;
}

/* Moves each block that can go nearer the top left of its page. */
static ag_status slide(ag_layout *layout)
{
    for (ag_layout_block i = 1; layout->config.moves_within_page && i < layout->block_count; i++) {
        ag_block_record block = layout->blocks[i];
        if (block.state != AG_LIVE)
            continue;
        ag_inset place = 0;
        ag_status status = ag_layout_find_on(layout, block.page, ag_inset_width(block.place),
                                             ag_inset_height(block.place), &place);
        if (status == AG_OK && (uint32_t)place < (uint32_t)block.place)
            status = add_move(layout, i, block.page, place);
        if (status == AG_OUT_OF_MEMORY)
            return status;
    }
    return AG_OK;
}

ag_status ag_layout_plan_frame(ag_layout *layout, uint64_t budget, ag_layout_plan *plan)
{
    ag_status status = layout->waiting ? slide(layout) : evacuate(layout);
    layout->waiting = false;
    return finish(layout, status, budget, plan);
}

ag_status ag_layout_plan_thorough(ag_layout *layout, ag_layout_plan *plan)
{
    ag_status status = evacuate(layout);
    if (status != AG_OUT_OF_MEMORY && !layout->move_count)
        status = slide(layout);
    return finish(layout, status, UINT64_MAX, plan);
}

ag_status ag_layout_plan_transfer(ag_layout *layout, uint32_t from, uint32_t to,
                                  ag_layout_plan *plan)
{
    const ag_layout_page *source = &layout->pages[from], *target = &layout->pages[to];
    if (target->width < source->width || target->height < source->height)
        return AG_FULL;
    ag_inset unused;
    ag_status status = ag_layout_find_on(layout, to, 1, 1, &unused);
    for (ag_layout_block i = 1; status == AG_OK && i < layout->block_count; i++) {
        ag_block_record block = layout->blocks[i];
        if (block.page == from && (block.state == AG_LIVE || block.state == AG_PINNED))
            status = add_move(layout, i, to, block.place);
    }
    return finish(layout, status, UINT64_MAX, plan);
}
