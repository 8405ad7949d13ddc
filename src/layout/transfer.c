/* Moving a whole page to one of another size, which is also a chance to pack it afresh. */
#include "layout/planners.h"

#include "layout/choose.h"
#include "layout/moves.h"

static bool move_in_place(ag_layout *layout, const ag_layout_page *from, ag_layout_page *to,
                          ag_block_state state)
{
    if (!ag_catch_up(layout, to))
        return false;
    for (const ag_sheet *sheet = from->sheets; sheet; sheet = sheet->next)
        AG_EACH_BIT(slot, sheet->used) {
            ag_fit fit = {{to, sheet->places[slot]}, sheet->places[slot]};
            if (ag_sheet_state(sheet, slot) != state)
                continue;
            if (!ag_inset_holds(to->whole, fit.hole) ||
                !ag_add_move(layout, ag_sheet_block(sheet, slot), &fit))
                return false;
        }
    return true;
}

static bool repack(ag_layout *layout, ag_layout_page *from, ag_layout_page *to)
{
    ag_listing listing = ag_list_movable(layout, (ag_site){from, from->whole}, AG_LARGEST_FIRST);
    size_t next = listing.first;
    for (ag_fit fit; next < listing.end; next++) {
        ag_layout_block block = ag_listed(layout, next);
        ag_search search = {.size = ag_inset_size(ag_block_place(&layout->store, block))};
        if (!ag_choose_on(layout, to, &search, &fit) || !ag_add_move(layout, block, &fit))
            break;
    }
    ag_end_listing(layout, listing);
    return next == listing.end;
}

bool ag_transfer(ag_layout *layout, ag_layout_page *from, ag_layout_page *to)
{
    bool done = move_in_place(layout, from, to, AG_PINNED);
    size_t pinned = layout->move_count;
    if (done && !repack(layout, from, to)) {
        ag_keep_moves(layout, pinned);
        done = move_in_place(layout, from, to, AG_LIVE);
    }
    if (done && !layout->out_of_memory)
        return true;
    /* Undoing a move leaves its block LIVE, and these were more than that. */
    ag_keep_moves(layout, 0);
    for (size_t i = 0; i < pinned; i++)
        ag_block_set(&layout->store, layout->moves[i].from, AG_PINNED, layout->moves[i].owner);
    return false;
}
