/* Which page a rectangle goes to: the first in the order that has room. */
#ifndef AG_LAYOUT_CHOOSE_H
#define AG_LAYOUT_CHOOSE_H

#include "layout/place/search.h"

bool ag_choose(ag_layout *layout, const ag_search *search, ag_fit *fit);

#endif
