/* Where a rectangle goes: the first page that has room, its tightest hole, and the corner of that
 * hole in which the rectangle touches the most. */
#ifndef AG_LAYOUT_CHOOSE_H
#define AG_LAYOUT_CHOOSE_H

#include "layout/state.h"

typedef struct ag_search {
    ag_size size;
    bool may_rotate;
    bool into_windows;
    bool moving;                     /* so a page with nothing staying is not kept open for it */
    const ag_layout_page *except[2]; /* may be NULL */
} ag_search;

bool ag_choose(ag_layout *layout, const ag_search *search, ag_fit *fit);
bool ag_choose_on(ag_layout *layout, ag_layout_page *page, const ag_search *search, ag_fit *fit);
/* The place nearest the top of the page, then its left, if that is before `site`. */
bool ag_choose_higher(ag_layout *layout, ag_site site, ag_fit *fit);

enum { AG_ALL_EXPOSED = 1024 };

/* The share of a site's outline that borders on free space, out of AG_ALL_EXPOSED. */
int ag_exposure(ag_layout *layout, ag_site site);

#endif
