/* Making a hole where there is none: choose a site, open a window on it, and move out what is in
 * it.
 */
#ifndef AG_LAYOUT_CLEARING_H
#define AG_LAYOUT_CLEARING_H

#include "layout/plan/survey.h"

/* Opens a window, but only if a dry run finds a place for all that it tries to move out. */
bool ag_open_window(ag_planning *planning, const ag_survey *survey, ag_window_use use);
/* Likewise, for a block that moves in once it is clear. */
bool ag_open_window_for(ag_planning *planning, const ag_survey *survey, ag_layout_block mover);

/* Starts each slice: moves blocks into their windows, and goes on clearing the others. */
void ag_tend_windows(ag_planning *planning);

#endif
