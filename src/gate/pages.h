/* A gate's pages. Regions and snapshots name a page by its row, so that a page can be replaced
 * without visiting them. Row 0 is none.
 *
 *     free --> open --> closed --its last region is freed--> returned --taken--> free */
#ifndef AG_GATE_PAGES_H
#define AG_GATE_PAGES_H

#include "atlasgate/gate.h"
#include "gate/grid.h"

enum { AG_PAGE_BUCKETS = 256 };

typedef struct ag_gate_page {
    ag_page page; /* a free row has the id 0, and keeps its index */
    ag_grid grid;
    uint64_t first_shown; /* an epoch, or 0 */
    uint32_t regions;     /* in any state */
    uint16_t next;        /* in its bucket while it is open, and among the returned later */
    bool closed;
} ag_gate_page;

typedef struct ag_pages {
    ag_heap *heap;
    ag_gate_page *rows;
    size_t capacity;
    uint32_t last_row; /* the rows up to it have the indices below it, in some order */
    uint32_t count, last_id;
    uint64_t area;
    ag_slab grid_blocks;
    uint16_t first_returned, open_by_id[AG_PAGE_BUCKETS];
} ag_pages;

void ag_pages_init(ag_pages *pages, ag_heap *heap);
void ag_pages_release(ag_pages *pages);

/* The page that would be opened next, and its row; 0 if there can be none. */
uint32_t ag_pages_next(const ag_pages *pages, uint32_t width, uint32_t height, ag_page *page);
ag_status ag_pages_open(ag_pages *pages, uint32_t row, ag_page page);
void ag_pages_close(ag_pages *pages, uint32_t row);
/* Returns the page if it is closed and has no regions. */
void ag_pages_return_if_done(ag_pages *pages, uint32_t row);
/* Frees the page that was returned last, or gives false. */
bool ag_pages_take(ag_pages *pages, ag_freed *freed);

/* Whether no region of the row lies outside a page of that size. */
bool ag_pages_fits_within(const ag_pages *pages, uint32_t row, ag_page size);
/* Swaps the identities of two open pages. The regions of `row` stay in it; `empty_row` has none. */
void ag_pages_swap(ag_pages *pages, uint32_t row, uint32_t empty_row);

/* Also adds up the pages' regions, and the area that their grids have. */
const char *ag_pages_validate(const ag_pages *pages, size_t *regions, uint64_t *taken_area);

/* The row of an open page, or 0. */
static inline uint32_t ag_pages_find(const ag_pages *pages, uint32_t id)
{
    uint32_t row = pages->open_by_id[id % AG_PAGE_BUCKETS];
    while (row && pages->rows[row].page.id != id)
        row = pages->rows[row].next;
    return row;
}

#endif
