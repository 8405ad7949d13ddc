/* At the page cap an add fails unless its hole is there already, so holes are made ahead. */
#ifndef AG_LAYOUT_HEADROOM_H
#define AG_LAYOUT_HEADROOM_H

#include "layout/plan/planning.h"

/* Closes the windows that nothing wants any more. Returns a bit for each add that waits and has
 * one. */
uint32_t ag_review_windows(ag_layout *layout);
/* Makes holes for the other adds that wait. */
void ag_serve_waiting(ag_planning *planning, uint32_t served);

bool ag_wants_headroom(const ag_layout *layout);
/* Keeps holes clear for the largest adds to be expected. */
void ag_keep_headroom(ag_planning *planning);

#endif
