/* Compaction at any cost: first to save pages, and then to gather what is free on the emptiest. */
#ifndef AG_LAYOUT_THOROUGH_H
#define AG_LAYOUT_THOROUGH_H

#include "layout/plan/planning.h"

/* One slice. */
void ag_plan_thorough(ag_planning *planning);

#endif
