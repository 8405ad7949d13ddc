/* The reasons to move anything. Each adds moves to the plan being made. */
#ifndef AG_LAYOUT_PLANNERS_H
#define AG_LAYOUT_PLANNERS_H

#include "layout/state.h"

/* Empties the emptiest pages. Returns false if the others lack the area for that. */
bool ag_evacuate(ag_layout *layout);
/* Moves to fuller pages whatever of the emptiest fits there, and returns that page. */
ag_layout_page *ag_drain_emptiest(ag_layout *layout);

/* Closes the windows that nothing wants any more. Returns a bit for each add that waits and has
 * one. */
uint32_t ag_review_windows(ag_layout *layout);
/* Makes holes for the other adds that wait. */
void ag_serve_waiting(ag_layout *layout, uint32_t served);
/* At the cap, keeps holes clear for the largest adds to be expected. */
void ag_keep_holes_ready(ag_layout *layout);

/* Moves loose blocks, from the next few sheets, to where they touch more. */
void ag_tidy(ag_layout *layout, size_t sheets);
/* Moves the lowest blocks of a page to the highest holes. */
void ag_lift(ag_layout *layout, ag_layout_page *page);

/* All of a page, or nothing. */
bool ag_transfer(ag_layout *layout, ag_layout_page *from, ag_layout_page *to);

#endif
