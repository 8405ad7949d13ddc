/* Lists the movable blocks of a site, or as many of them as a slice can use. */
#ifndef AG_LAYOUT_LISTING_H
#define AG_LAYOUT_LISTING_H

#include "layout/plan/planning.h"

/* A stretch of `planning->listed`. */
typedef struct ag_listing {
    size_t first, end;
    bool is_complete;
    uint32_t slabs_read;
    ag_slab_cursor after; /* where the blocks that it has not listed start */
} ag_listing;

/* In either order the blocks of rows come last, row by row. */
typedef enum ag_listing_order { AG_LARGEST_FIRST, AG_LOWEST_FIRST } ag_listing_order;

/* Starts at `*cursor`, and takes that on to the first slab that has anything to list. */
ag_listing ag_list_movable(ag_planning *planning, ag_site site, ag_listing_order order,
                           ag_slab_cursor *cursor);

static inline ag_layout_block ag_listed(const ag_planning *planning, size_t index)
{
    return (ag_layout_block)planning->listed[index];
}

static inline void ag_end_listing(ag_planning *planning, const ag_listing *listing)
{
    planning->listed_count = listing->first;
}

#endif
