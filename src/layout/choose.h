/* Where a rectangle goes: the first page that has room, its tightest hole, and the corner of that
 * hole in which the rectangle touches the most. */
#ifndef AG_LAYOUT_CHOOSE_H
#define AG_LAYOUT_CHOOSE_H

#include "layout/state.h"

typedef struct ag_search {
    ag_size size;
    bool may_rotate;
    bool adding;       /* not moving */
    bool into_windows; /* except those for adds that wait */
    bool skip_drained; /* keeps no page open that has nothing staying */
    const ag_layout_page *except;
} ag_search;

bool ag_choose(ag_layout *layout, const ag_search *search, ag_fit *fit);
bool ag_choose_on(ag_layout *layout, ag_layout_page *page, const ag_search *search, ag_fit *fit);
/* The place nearest the top of the page, then its left, if that is before `site`. */
bool ag_choose_higher(ag_layout *layout, ag_site site, ag_fit *fit);

/* The holes that overlap or touch a site, until the next search. */
const ag_insets *ag_holes_around(ag_layout *layout, ag_site site);

#endif
