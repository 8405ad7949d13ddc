/* Shrinking a growing page in place: the blocks outside a smaller size move inward. */
#ifndef AG_LAYOUT_SHRINK_H
#define AG_LAYOUT_SHRINK_H

#include "layout/plan/planning.h"

typedef enum ag_shrink_progress {
    AG_SHRINK_OVER,    /* the page is to be cut now, or cannot be */
    AG_SHRINK_MOVING,  /* the slice ran out */
    AG_SHRINK_WAITING, /* for moves to land, and blocks to come free */
} ag_shrink_progress;

/* Whether a frame's plan would try. */
bool ag_may_shrink(const ag_planning *planning, const ag_layout *layout);
ag_shrink_progress ag_shrink(ag_planning *planning);
/* Forgets the attempt that is under way, and those that have failed. */
void ag_reset_shrinking(ag_planning *planning);

#endif
