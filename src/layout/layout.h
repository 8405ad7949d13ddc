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
    /* Not 0 if the one page grows and shrinks. Each of its sides is then the least one doubled any
     * number of times, or the most that the caller allows. */
    uint32_t least_width, least_height;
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

typedef enum ag_plan_next {
    AG_PLAN_DONE,  /* a frame's plan is made, or a thorough compaction is finished */
    AG_PLAN_MORE,  /* the slice ran out: run again at any time, with moves in flight */
    AG_PLAN_AWAIT, /* run again once the moves have landed and their sources have come free */
} ag_plan_next;

/* Owned by the layout, and valid until it plans again. */
typedef struct ag_layout_plan {
    const ag_layout_move *moves;
    size_t count;
    ag_plan_next next;
    uint32_t shrink_width, shrink_height; /* not 0 if the growing page should be cut to this now */
} ag_layout_plan;

ag_status ag_layout_create(ag_heap *heap, const ag_layout_config *config, ag_layout **layout);
void ag_layout_destroy(ag_layout *layout);

ag_status ag_layout_open_page(ag_layout *layout, uint32_t page, uint32_t width, uint32_t height);
/* Nothing is placed on or moved to the page from now on. */
void ag_layout_seal_page(ag_layout *layout, uint32_t page);
/* The page has no blocks. */
void ag_layout_close_page(ag_layout *layout, uint32_t page);

/* Blocks keep their coordinates. AG_FULL if one, in any state, would lie outside. */
ag_status ag_layout_resize_page(ag_layout *layout, uint32_t page, uint32_t width, uint32_t height);
/* Keeps adds out of up to four rectangles of one page. A count of 0 lifts the bar. */
void ag_layout_bar(ag_layout *layout, uint32_t page, const ag_rect *rects, size_t count);
/* Where adds had best go while the rest is barred. That is about the largest hole, which may be
 * empty, if it must be free or has a third of the free area. Otherwise it is a band across the page
 * that has about half of the free area, and `*is_free` is false. */
ag_rect ag_layout_find_open_area(ag_layout *layout, uint32_t page, bool must_be_free,
                                 bool *is_free);
/* Changes the config's, as pages that are sealed from the start take up some of the cap. */
void ag_layout_set_max_pages(ag_layout *layout, uint32_t max_pages);
/* There are no pages. */
void ag_layout_allow_moves_within_page(ag_layout *layout, bool allowed);

/* Rectangles that arrive together are best placed in descending order of this. */
uint64_t ag_layout_rank(uint32_t width, uint32_t height);

/* AG_FULL if no open page has a place, or below the cap if a new page would be the better choice.
 * The caller may then open one and ask again. */
ag_status ag_layout_place(ag_layout *layout, uint32_t width, uint32_t height, bool may_rotate,
                          ag_layout_spot *spot);
/* The same for a caller that can open no page, even if it has fewer than `max_pages`. */
ag_status ag_layout_place_at_cap(ag_layout *layout, uint32_t width, uint32_t height,
                                 bool may_rotate, ag_layout_spot *spot);
/* Such a rectangle found no place at the cap. If it is `waiting` it will be tried again, and this
 * is repeated before each plan until it fits; the hole made for it is given to no other size. */
void ag_layout_want(ag_layout *layout, uint32_t width, uint32_t height, bool waiting);

/* What is free of the site, now or later, is to be of use to any size. That takes dissolving its
 * rows, up to `*most_rows`, which it counts down. The page may be closed. */
void ag_layout_open_site(ag_layout *layout, uint32_t page, ag_rect site, uint32_t *most_rows);

/* Also changes whether a LIVE block is pinned. `owner` is below 2^24. */
void ag_layout_settle(ag_layout *layout, ag_layout_block block, uint32_t owner, bool pinned);
void ag_layout_retire(ag_layout *layout, ag_layout_block block);
void ag_layout_free(ag_layout *layout, ag_layout_block block);

/* After the frees of a pass: keeps the holes from lagging far, in work that follows those frees. */
void ag_layout_tend(ag_layout *layout);
/* A frame has ended. */
void ag_layout_tick(ag_layout *layout);

/* NULL, or the invariant that is broken. */
const char *ag_layout_validate(const ag_layout *layout);
/* Whether there is such a block, in any state. */
bool ag_layout_block_is(const ag_layout *layout, ag_layout_block block, uint32_t page,
                        ag_rect rect);

#endif
