/* Where a rectangle goes among a page's holes: the tightest, and the corner of that hole in which
 * the rectangle touches the most. */
#ifndef AG_LAYOUT_LOOSE_H
#define AG_LAYOUT_LOOSE_H

#include "layout/place/search.h"

bool ag_choose_loose(ag_layout *layout, ag_layout_page *page, const ag_search *search, ag_fit *fit);
/* The tightest hole, or the part of it in the zone, that has a corner which is not barred. */
bool ag_choose_hole(ag_layout *layout, ag_layout_page *page, const ag_search *search,
                    ag_inset *hole);
/* The highest place, then the leftmost, whose corner lies on a grid of `step`. */
bool ag_choose_on_grid(ag_layout *layout, ag_layout_page *page, const ag_search *search,
                       ag_size step, ag_fit *fit);
/* The place nearest the top of the page, then its left, if that is before `site`. */
bool ag_choose_higher(ag_layout *layout, ag_site site, ag_fit *fit);

/* The holes that overlap or touch a site, until the next search. */
const ag_insets *ag_holes_around(ag_layout *layout, ag_site site);
/* Appends to `layout->obstacles` the loose, movable blocks of at least that size. Of a page with
 * thousands of blocks it reads only some. */
bool ag_list_large(ag_layout *layout, ag_layout_page *page, ag_size least);

static inline bool ag_known_to_miss(const ag_layout_page *page, ag_size size, bool may_rotate)
{
    const ag_misses *misses = &page->holes.misses;
    if (page->lag)
        return ag_page_area(page) - page->occupied < ag_size_area(size);
    return ag_misses_within(misses, size) &&
           (!may_rotate || ag_misses_within(misses, ag_size_turned(size)));
}

#endif
