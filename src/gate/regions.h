/* Pages, and every region on them that is not free.
 *
 *     RESERVED --commit--> LIVE --replaced--> RETIRED --no snapshot shows it--.
 *         '--its ticket ended, or its sprite was withdrawn--> UNSEEN <--------'
 *     UNSEEN --no copy reads or writes it--> RETURNED --taken by the caller--> free */
#ifndef AG_GATE_REGIONS_H
#define AG_GATE_REGIONS_H

#include "atlasgate/gate.h"
#include "base/chunks.h"
#include "base/geometry.h"

typedef uint32_t ag_region_id; /* 0 is none */

typedef enum ag_region_state {
    AG_REGION_RESERVED,
    AG_REGION_LIVE,
    AG_REGION_RETIRED,
    AG_REGION_UNSEEN,
    AG_REGION_RETURNED,
    AG_REGION_STATES
} ag_region_state;

enum { AG_MOST_COPIES_OUT = 0xffff, AG_GRID_LEVELS = 11, AG_PAGE_BUCKETS = 256 };

typedef struct ag_region {
    ag_box box;
    uint64_t born; /* the first epoch that showed it */
    uint32_t tag;
    ag_region_id next;         /* in a snapshot's dead, among the returned, or among spare ids */
    ag_region_id next_in_cell; /* see grid.c */
    uint32_t page : 12;        /* its entry in `pages` */
    uint32_t state : 3;
    uint32_t copy_in : 1; /* copies that have not been reported */
    uint32_t copies_out : 16;
} ag_region;

typedef struct ag_grid_level {
    uint32_t first_cell, columns;
    uint32_t widest, tallest; /* of any region it has had; 0 if it has had none */
} ag_grid_level;

typedef struct ag_gate_page {
    ag_page page;         /* a free entry has the id 0, and keeps its index */
    uint64_t first_shown; /* an epoch, or 0 */
    uint32_t regions;
    bool closed;
    uint16_t next_by_id, next_returned; /* entry plus one, or 0 */
    ag_region_id *cells;
    uint32_t cell_count;
    ag_grid_level levels[AG_GRID_LEVELS];
} ag_gate_page;

/* All zeros, and a heap, to start with. */
typedef struct ag_regions {
    ag_heap *heap;
    ag_chunks table;
    ag_region_id last_used, first_spare, first_returned;
    ag_gate_page *pages;
    size_t page_capacity;
    uint32_t page_entries; /* in use or free; their indices are the numbers below this */
    uint32_t page_count, last_page_id;
    uint16_t first_returned_page, pages_by_id[AG_PAGE_BUCKETS];
    uint64_t total_area, area[AG_REGION_STATES];
} ag_regions;

void ag_regions_release(ag_regions *regions);

static inline ag_region *ag_region_at(const ag_regions *regions, ag_region_id id)
{
    return ag_chunks_at(&regions->table, id, sizeof(ag_region));
}

static inline uint32_t ag_page_entry(const ag_regions *regions, const ag_gate_page *page)
{
    return (uint32_t)(page - regions->pages);
}

static inline void ag_region_set_state(ag_regions *regions, ag_region *region,
                                       ag_region_state state)
{
    uint64_t area = (uint64_t)region->box.width * region->box.height;
    regions->area[region->state] -= area;
    regions->area[state] += area;
    region->state = state;
}

/* The page that would be opened next; AG_LIMIT if there can be none. */
ag_status ag_regions_next_page(const ag_regions *regions, uint32_t width, uint32_t height,
                               ag_page *page, uint32_t *entry);
ag_status ag_regions_open_page(ag_regions *regions, ag_page page, uint32_t entry);
/* NULL unless it is open. */
ag_gate_page *ag_regions_find_page(const ag_regions *regions, uint32_t page_id);
void ag_regions_close_page(ag_regions *regions, ag_gate_page *page);

/* Whether every region of the page lies within that size. */
bool ag_regions_lie_within(const ag_regions *regions, const ag_gate_page *page, ag_page size);
/* Sees to it that the next region needs no memory. */
bool ag_regions_make_spare(ag_regions *regions);
/* Gives the regions of `old` the identity of the empty page `fresh`, and closes the old identity.
 * If a snapshot has shown that, it is kept by a retired region without area, which is returned. */
ag_region_id ag_regions_replace_page(ag_regions *regions, ag_gate_page *old, ag_gate_page *fresh);

/* `box` lies on the page. AG_OVERLAP or AG_OUT_OF_MEMORY. */
ag_status ag_regions_reserve(ag_regions *regions, ag_gate_page *page, ag_box box, uint32_t tag,
                             ag_region_id *id);
/* Frees at once a region that the caller has not been told it holds. */
void ag_regions_free(ag_regions *regions, ag_region_id id);
/* No snapshot shows the region, or ever will. */
void ag_regions_abandon(ag_regions *regions, ag_region_id id);
/* One of its copies has been reported. */
void ag_regions_return_if_idle(ag_regions *regions, ag_region_id id);
/* Each frees one that was returned, the latest first, or gives false. */
bool ag_regions_take_region(ag_regions *regions, ag_freed *freed);
bool ag_regions_take_page(ag_regions *regions, ag_freed *freed);

#endif
