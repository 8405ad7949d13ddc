/* Moves that free no page, but bring the free space together. */
#ifndef AG_LAYOUT_TIDY_H
#define AG_LAYOUT_TIDY_H

#include "layout/plan/planning.h"

/* Visits the next slabs in turn. Their loose blocks move to where they touch more, and a row that
 * is mostly empty moves into the gaps of others. Returns how many numbers of slabs it has passed.
 */
size_t ag_tidy(ag_planning *planning, size_t slabs);

/* Moves the lowest blocks of a page toward its top, a band at a time. Returns true at the end. */
bool ag_lift(ag_planning *planning, ag_layout_page *page);

#endif
