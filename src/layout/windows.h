/* Making a hole where there is none: choose a site, bar it, and move out what is in it. */
#ifndef AG_LAYOUT_WINDOWS_H
#define AG_LAYOUT_WINDOWS_H

#include "layout/survey.h"

/* Opens a window, but only if a dry run finds a place for everything in it. */
bool ag_open_window(ag_layout *layout, const ag_survey *survey, ag_window_use use);
/* Likewise, for a block that moves in once it is clear. */
bool ag_open_window_for(ag_layout *layout, const ag_survey *survey, ag_layout_block guest);
/* The last window takes its index. */
void ag_close_window(ag_layout *layout, size_t index);
void ag_close_windows_over(ag_layout *layout, ag_site site);

/* Starts each plan: moves guests in, and goes on clearing what the last budget did not reach. */
void ag_tend_windows(ag_layout *layout);
/* Takes the clear window that waits for this size, if there is one. */
bool ag_find_own_window(ag_layout *layout, ag_size size, bool may_rotate, ag_fit *fit);

#endif
