/* Taking a plan that was made on the copy over into the pump's layout, which may have changed. */
#ifndef AG_LAYOUT_ADOPT_H
#define AG_LAYOUT_ADOPT_H

#include "layout/plan/planning.h"

/* Starts the moves that still hold, and lists them in `moves`, which has room for all. Windows up
 * to `last_old_window` were there before the plan. Returns how many moves there are; if memory runs
 * out, which `layout` is told, there are none. */
size_t ag_adopt_plan(ag_layout *layout, ag_planning *planning, uint64_t last_old_window,
                     ag_layout_move *moves);

#endif
