/* Placing in a cache through which large rectangles pass.
 *
 * The tightest place for a small rectangle is a crack between large ones. If it outlives those, it
 * is left in the middle of their room, and it may be pinned. So small ones fill the pages from the
 * bottom of the first, and large ones come from the last. */
#ifndef AG_LAYOUT_APART_H
#define AG_LAYOUT_APART_H

#include "layout/place/search.h"

/* It tries every page. False may still leave a place: in a row, turned, or beside a window. */
bool ag_choose_apart(ag_layout *layout, const ag_search *search, ag_fit *fit);

#endif
