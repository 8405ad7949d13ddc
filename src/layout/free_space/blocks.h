/* Making blocks, changing their state, and freeing them. */
#ifndef AG_LAYOUT_BLOCKS_H
#define AG_LAYOUT_BLOCKS_H

#include "layout/free_space/page.h"

/* A free site, and how a block is to be made there. */
typedef struct ag_fit {
    ag_site site;
    ag_inset hole;     /* a free rectangle around it, unless it is in `row` */
    bool starts_row;   /* all of `hole` becomes a row, and the site is at its left end */
    ag_slab *row;      /* NULL unless it is in a row that is there already */
    ag_row_fit in_row; /* if so */
} ag_fit;

/* Makes an ARRIVING block; 0 if memory runs out. */
ag_layout_block ag_block_make(ag_store *store, const ag_fit *fit);
void ag_block_set(ag_store *store, ag_layout_block block, ag_block_state state, uint32_t owner);
void ag_block_free(ag_store *store, ag_layout_block block);

/* Makes a row's blocks loose, so that its gaps become part of the holes. The blocks keep their
 * numbers. Returns false if memory runs out. */
bool ag_row_dissolve(ag_store *store, ag_slab *row);

/* Whether a block in any state overlaps the site. */
bool ag_site_has_block(ag_store *store, ag_site site);
/* AG_OK if a loose block can now be made at the site, and AG_FULL if a block is in the way.
 * Rows that reach into a free site are dissolved. */
ag_status ag_site_claim(ag_store *store, ag_site site);

#endif
