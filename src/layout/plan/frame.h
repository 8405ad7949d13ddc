/* A frame's plan: which of the reasons to move anything have their turn, and what they may spend.
 */
#ifndef AG_LAYOUT_FRAME_H
#define AG_LAYOUT_FRAME_H

#include "layout/plan/planning.h"

/* `layout` is the pump's, with its pages sorted. */
bool ag_frame_has_work(const ag_planning *planning, const ag_layout *layout);
void ag_plan_frame(ag_planning *planning);

#endif
