/* The plan being made. A move takes effect at once, so a dry run is moves that are then undone. */
#ifndef AG_LAYOUT_MOVES_H
#define AG_LAYOUT_MOVES_H

#include "layout/state.h"

bool ag_add_move(ag_layout *layout, ag_layout_block from, const ag_fit *to);
/* Undoes all but the first `count`. */
void ag_keep_moves(ag_layout *layout, size_t count);
/* Undoes the last ones until the rest are within the budget, or one is left. */
void ag_trim_moves(ag_layout *layout);

static inline bool ag_budget_allows(const ag_layout *layout, uint32_t area)
{
    return area <= layout->left.area || !layout->move_count;
}

/* Whether a search that may come to nothing can still be started. */
static inline bool ag_may_search(const ag_layout *layout)
{
    return layout->left.effort > 0 && layout->left.area > 0 && !layout->out_of_memory;
}

/* A stretch of `layout->listed`, which is used as a stack. */
typedef struct ag_listing {
    size_t first, end;
} ag_listing;

typedef enum ag_listing_order { AG_LARGEST_FIRST, AG_LOWEST_FIRST } ag_listing_order;

/* The movable blocks that overlap a site. Unless the plan is thorough, there is a limit to them. */
ag_listing ag_list_movable(ag_layout *layout, ag_site site, ag_listing_order order);

/* Appends to `layout->obstacles` the movable blocks of at least that size. */
bool ag_list_large(ag_layout *layout, const ag_layout_page *page, ag_size least);

static inline ag_layout_block ag_listed(const ag_layout *layout, size_t index)
{
    return (ag_layout_block)layout->listed.items[index];
}

static inline void ag_end_listing(ag_layout *layout, ag_listing listing)
{
    layout->listed.count = listing.first;
}

#endif
