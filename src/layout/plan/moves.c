#include "layout/plan/moves.h"

#include "base/assert.h"
#include "layout/place/choose.h"
#include "layout/place/rows.h"

/* For a move that finds no place: how many rows, each with more than which part free. */
enum { ROWS_DISSOLVED = 16, FREE_PART = 2 };

bool ag_start_move(ag_layout *layout, ag_layout_block from, const ag_fit *to, ag_layout_move *move)
{
    ag_store *store = &layout->store;
    AG_ASSERT(ag_block_state_of(store, from) == AG_LIVE);
    *move = (ag_layout_move){.owner = ag_block_owner(store, from), .from = from};
    if (!ag_occupy(layout, to, &move->to))
        return false;
    ag_block_slab(store, move->to.block)->has.since[move->to.block % AG_SLAB_BLOCKS] =
        ag_block_slab(store, from)->has.since[from % AG_SLAB_BLOCKS];
    ag_block_set(store, move->to.block, AG_MOVING_IN, move->owner);
    ag_block_set(store, from, AG_LEAVING, move->owner);
    return true;
}

void ag_undo_move(ag_layout *layout, const ag_layout_move *move)
{
    ag_block_free(&layout->store, move->to.block);
    ag_block_set(&layout->store, move->from, AG_LIVE, move->owner);
}

static void spend(ag_planning *planning, int64_t area)
{
    planning->area_left -= area;
    if (planning->order.thorough)
        return;
    planning->credit -= area;
    planning->waiting_credit -= area;
}

bool ag_add_move(ag_planning *planning, ag_layout_block from, const ag_fit *to)
{
    ag_layout *layout = planning->layout;
    if (!ag_had_memory(layout, AG_GROW(ag_layout_heap(layout), planning->moves,
                                       planning->move_capacity, planning->move_count + 1)))
        return false;
    ag_planned_move *planned = &planning->moves[planning->move_count];
    if (!ag_start_move(layout, from, to, &planned->move))
        return false;
    planned->from = ag_block_site(&layout->store, from);
    planned->search.size = (ag_size){0};
    planned->in_row = to->row || to->starts_row;
    planning->move_count++;
    spend(planning, ag_inset_area(to->site.place));
    return true;
}

bool ag_move_somewhere(ag_planning *planning, ag_layout_block from, ag_search search)
{
    ag_layout *layout = planning->layout;
    search.size = ag_inset_size(ag_block_place(&layout->store, from));
    search.zone = ag_inset_meet(search.zone, layout->shrink_goal);
    ag_fit fit;
    bool found = ag_choose(layout, &search, &fit) ||
                 (ag_dissolve_rows(layout, &search, ROWS_DISSOLVED, FREE_PART) &&
                  ag_choose(layout, &search, &fit));
    if (!found || layout->out_of_memory || !ag_add_move(planning, from, &fit))
        return false;
    planning->moves[planning->move_count - 1].search = search;
    return true;
}

void ag_keep_moves(ag_planning *planning, size_t count)
{
    while (planning->move_count > count) {
        const ag_layout_move *move = &planning->moves[--planning->move_count].move;
        ag_undo_move(planning->layout, move);
        spend(planning, -(int64_t)ag_rect_area(move->to.rect));
    }
}

void ag_trim_moves(ag_planning *planning)
{
    while (planning->move_count > 1 &&
           (planning->area_left < 0 || planning->move_count > planning->order.most_moves))
        ag_keep_moves(planning, planning->move_count - 1);
}
