/* The two stages of a regrouping's pass. Each goes on where the last slice left it. */
#ifndef AG_LAYOUT_STAGES_H
#define AG_LAYOUT_STAGES_H

#include "layout/tags/regroup.h"

/* Gathers the tags that have too many pages. */
ag_gather_result ag_gather_scattered(ag_tags *tags);

/* Whether the blocks might do with a page less. */
bool ag_could_save_page(const ag_tags *tags, bool thorough);
/* Empties the emptiest pages, for as long as that is so. */
ag_gather_result ag_save_pages(ag_tags *tags);

#endif
