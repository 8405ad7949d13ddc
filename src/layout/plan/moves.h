/* The moves of a slice. A move takes effect at once, so a dry run is moves that are then undone. */
#ifndef AG_LAYOUT_MOVES_H
#define AG_LAYOUT_MOVES_H

#include "layout/plan/planning.h"

/* Makes the destination ARRIVING and the source LEAVING. */
bool ag_start_move(ag_layout *layout, ag_layout_block from, const ag_fit *to, ag_layout_move *move);
void ag_undo_move(ag_layout *layout, const ag_layout_move *move);

/* To that very place. */
bool ag_add_move(ag_planning *planning, ag_layout_block from, const ag_fit *to);
/* To wherever the search allows, which need not have a size. */
bool ag_move_somewhere(ag_planning *planning, ag_layout_block from, ag_search search);
/* Undoes all but the first `count`. */
void ag_keep_moves(ag_planning *planning, size_t count);
/* Undoes the last ones until the rest are within the order's limits, or one is left. */
void ag_trim_moves(ag_planning *planning);

/* Whether it is LIVE, and no window is being cleared for it. */
static inline bool ag_is_free_to_move(const ag_layout *layout, ag_layout_block block)
{
    for (size_t i = 0; i < layout->windows.count; i++)
        if (layout->windows.items[i].mover == block)
            return false;
    return ag_block_state_of(&layout->store, block) == AG_LIVE;
}

#endif
