/* The reasons to move anything. Each adds moves to the plan being made. */
#ifndef AG_LAYOUT_PLANNERS_H
#define AG_LAYOUT_PLANNERS_H

#include "layout/state.h"

/* Empties the emptiest pages. Returns false if the others lack the area for that. */
bool ag_evacuate(ag_layout *layout);
/* Moves to fuller pages whatever of the emptiest fits there, and returns that page. */
ag_layout_page *ag_drain_emptiest(ag_layout *layout);

/* At the cap: makes holes for the adds that wait, and keeps some ready for those to come. */
void ag_serve_waiting(ag_layout *layout);
void ag_keep_holes_ready(ag_layout *layout);

/* Moves loose blocks, from the next few sheets, to where they touch more. */
void ag_tidy(ag_layout *layout, size_t sheets);
/* Moves the lowest blocks of a page to the highest holes. */
void ag_lift(ag_layout *layout, ag_layout_page *page);

/* All of a page, or nothing. */
bool ag_transfer(ag_layout *layout, ag_layout_page *from, ag_layout_page *to);

#endif
