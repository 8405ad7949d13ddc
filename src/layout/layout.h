/* Placing rectangles and planning moves: pure geometry, on one thread.
 *
 * Lengths are in cells and areas in square cells; the caller folds gutter and alignment into them.
 * Pages are named by dense index. A block is one rectangle that is not free:
 *
 *     place, or a planned move  ->  ARRIVING --settle--> LIVE --planned--> LEAVING
 *     settle takes a LEAVING block back to LIVE (its move fell through)
 *     retire takes any of the three to RETIRED (it will come free, some frames from now)
 *     free takes a block in any state away
 *
 * Only calls that return a status may allocate, and one that fails changes nothing. */
#ifndef AG_LAYOUT_LAYOUT_H
#define AG_LAYOUT_LAYOUT_H

#include "base/heap.h"

typedef struct ag_layout ag_layout;
typedef uint32_t ag_layout_block; /* 0 is none */

typedef struct ag_layout_config {
    uint32_t max_pages; /* the caller opens no more than this for placing */
    bool moves_within_page;
} ag_layout_config;

typedef struct ag_layout_spot {
    ag_layout_block block;
    uint32_t page;
    ag_rect rect; /* with its sides swapped if rotated */
    bool rotated;
} ag_layout_spot;

typedef struct ag_layout_move {
    uint32_t owner;
    ag_layout_block from; /* now LEAVING */
    ag_layout_spot to;    /* now ARRIVING; never rotated */
} ag_layout_move;

/* Owned by the layout, and valid until it plans again. */
typedef struct ag_layout_plan {
    const ag_layout_move *moves;
    size_t count;
} ag_layout_plan;

ag_status ag_layout_create(ag_heap *heap, const ag_layout_config *config, ag_layout **layout);
void ag_layout_destroy(ag_layout *layout);

ag_status ag_layout_open_page(ag_layout *layout, uint32_t page, uint32_t width, uint32_t height);
/* Nothing is placed on or moved to the page from now on. */
void ag_layout_seal_page(ag_layout *layout, uint32_t page);
/* The page has no blocks. */
void ag_layout_close_page(ag_layout *layout, uint32_t page);

/* Rectangles that arrive together are best placed in descending order of this. */
uint64_t ag_layout_rank(uint32_t width, uint32_t height);

/* AG_FULL if no open page has a place; the caller may then open one and ask again. */
ag_status ag_layout_place(ag_layout *layout, uint32_t width, uint32_t height, bool may_rotate,
                          ag_layout_spot *spot);
/* Such a rectangle found no place at the cap. If it is `waiting` it will be tried again, and this
 * is repeated before each plan until it fits; the hole made for it is given to no other size. */
void ag_layout_want(ag_layout *layout, uint32_t width, uint32_t height, bool waiting);

/* Also changes whether a LIVE block is pinned. `owner` is below 2^24. */
void ag_layout_settle(ag_layout *layout, ag_layout_block block, uint32_t owner, bool pinned);
void ag_layout_retire(ag_layout *layout, ag_layout_block block);
void ag_layout_free(ag_layout *layout, ag_layout_block block);

/* One frame's moves, in bounded work: an area of at most `budget`, or a single block. Only LIVE
 * blocks that are not pinned move. Earlier plans may still be in flight. */
ag_status ag_layout_plan_frame(ag_layout *layout, uint64_t budget, ag_layout_plan *plan);
/* One round of compaction at any cost. Repeated as the moves end and their sources come free, it
 * reaches an empty plan. */
ag_status ag_layout_plan_thorough(ag_layout *layout, ag_layout_plan *plan);
/* Moves every LIVE block of page `from`, which has none ARRIVING or LEAVING, to the empty page
 * `to`; pinned ones keep their coordinates. AG_FULL only if a side of `to` is the shorter. */
ag_status ag_layout_plan_transfer(ag_layout *layout, uint32_t from, uint32_t to,
                                  ag_layout_plan *plan);

#endif
