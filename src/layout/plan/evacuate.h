/* Emptying the emptiest page into the others. */
#ifndef AG_LAYOUT_EVACUATE_H
#define AG_LAYOUT_EVACUATE_H

#include "layout/plan/planning.h"

/* Whether the other pages have the area, and no attempt has failed too lately. */
bool ag_may_evacuate(const ag_planning *planning, const ag_layout *layout, bool thorough);
/* Returns false if the slice ran out first. */
bool ag_evacuate(ag_planning *planning);

/* The last page in the order that has anything staying; NULL if none has. */
static inline ag_layout_page *ag_emptiest_page(const ag_layout *layout)
{
    size_t count = ag_pages_in_use(&layout->order);
    return count ? layout->order.pages[count - 1] : NULL;
}

/* Moves a block of that page to any other that is in use. */
bool ag_move_off_page(ag_planning *planning, ag_layout_block block);

#endif
