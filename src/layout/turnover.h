/* Tells a layout that it serves a cache. */
#ifndef AG_LAYOUT_TURNOVER_H
#define AG_LAYOUT_TURNOVER_H

#include "layout/layout.h"

/* Such a rectangle is about to be placed, and will be evicted for others like it. While many large
 * ones come, small ones are kept apart from them. */
void ag_layout_expect_turnover(ag_layout *layout, uint32_t width, uint32_t height);

#endif
