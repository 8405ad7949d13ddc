/* What a place is wanted for, and where it may not be. */
#ifndef AG_LAYOUT_SEARCH_H
#define AG_LAYOUT_SEARCH_H

#include "layout/state.h"

typedef struct ag_search {
    ag_size size;
    ag_inset zone; /* that it must lie in; 0 holds every page */
    ag_layout_page *only;
    const ag_layout_page *except;
    bool may_rotate;
    bool adding;        /* not moving */
    bool may_open_page; /* if it fails, so it need not try everything */
    bool into_windows;  /* except those for adds that wait */
    bool skip_drained;  /* keeps no page open that has nothing staying */
} ag_search;

static inline bool ag_is_barred(const ag_layout *layout, const ag_search *search, ag_site site,
                                bool into_windows)
{
    const ag_window *windows = layout->windows.items;
    for (const ag_window *window = windows; window < windows + layout->windows.count; window++)
        if (window->page == site.page->index && ag_inset_overlap(window->place, site.place) &&
            (!into_windows || window->use == AG_FOR_WAITING))
            return true;
    return !ag_inset_holds(search->zone, site.place);
}

#endif
