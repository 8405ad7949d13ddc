/* One page: its blocks, and the holes between them.
 *
 * The holes lag behind the blocks until someone asks for them. That lets freeing do without memory,
 * and saves work: neighbours that come or go together are applied as one rectangle, and a page that
 * lost most of its blocks starts again from those that are left. */
#ifndef AG_LAYOUT_PAGE_H
#define AG_LAYOUT_PAGE_H

#include "layout/layout.h"
#include "layout/space.h"

typedef enum ag_block_state {
    AG_ARRIVING,
    AG_LIVE,
    AG_PINNED,
    AG_BOOKED, /* live, and waiting for a window to be cleared for it */
    AG_LEAVING,
    AG_RETIRED,
} ag_block_state;

enum { AG_SHEET_BLOCKS = AG_SCAN_MOST, AG_OWNER_BITS = 24 };

typedef struct ag_layout_page ag_layout_page;

/* Blocks of one page, side by side so that they can be scanned. A block's number is its sheet's
 * times AG_SHEET_BLOCKS, plus its slot. */
typedef struct ag_sheet {
    ag_layout_page *page;
    uint64_t used;    /* the slots that are blocks */
    uint64_t movable; /* those that are LIVE and not pinned */
    uint64_t vacated; /* freed, but not yet part of the holes */
    ag_inset bounds;
    struct ag_sheet *next, *next_with_room, *next_vacated;
    uint32_t number;
    ag_inset places[AG_SHEET_BLOCKS];
    uint32_t tags[AG_SHEET_BLOCKS]; /* the state, above the owner */
} ag_sheet;

/* What the pages of a layout share. */
typedef struct ag_page_store {
    ag_space_work work;
    ag_sheet **sheets; /* by number; NULL where there is none, as at 0 */
    size_t sheet_capacity, first_gap;
} ag_page_store;

struct ag_layout_page {
    ag_holes holes;
    ag_inset whole;
    uint32_t occupied; /* the area of all blocks */
    uint32_t staying;  /* of those that are neither leaving nor retired */
    uint32_t vacated_count, block_count, pinned_count;
    uint32_t stuck; /* the area of a block that could not be moved off; 0 if none */
    uint32_t index;
    bool lost; /* memory ran out while the holes were made again */
    bool sealed;
    bool has_run;
    ag_inset run;      /* the latest blocks, in a row, not yet cut from the holes */
    ag_inset run_hole; /* the free rectangle that the row may go on in */
    ag_sheet *sheets, *with_room, *with_vacated;
};

typedef struct ag_site {
    ag_layout_page *page;
    ag_inset place;
} ag_site;

/* A free site, and a free rectangle around it. */
typedef struct ag_fit {
    ag_site site;
    ag_inset hole;
} ag_fit;

/* NULL if memory runs out. */
ag_layout_page *ag_page_create(ag_page_store *store, uint32_t index, ag_size size);
void ag_page_destroy(ag_page_store *store, ag_layout_page *page);
void ag_page_store_release(ag_page_store *store);

/* Brings the holes up to date; false if memory runs out. */
bool ag_page_catch_up(ag_page_store *store, ag_layout_page *page);
/* Makes an ARRIVING block in a free place; 0 if memory runs out. */
ag_layout_block ag_page_add_block(ag_page_store *store, const ag_fit *fit);

void ag_block_set(ag_page_store *store, ag_layout_block block, ag_block_state state,
                  uint32_t owner);
void ag_block_free(ag_page_store *store, ag_layout_block block);

static inline ag_sheet *ag_block_sheet(const ag_page_store *store, ag_layout_block block)
{
    return store->sheets[block / AG_SHEET_BLOCKS];
}

static inline ag_inset ag_block_place(const ag_page_store *store, ag_layout_block block)
{
    return ag_block_sheet(store, block)->places[block % AG_SHEET_BLOCKS];
}

static inline uint32_t ag_block_owner(const ag_page_store *store, ag_layout_block block)
{
    return ag_block_sheet(store, block)->tags[block % AG_SHEET_BLOCKS] % (1U << AG_OWNER_BITS);
}

static inline ag_block_state ag_sheet_state(const ag_sheet *sheet, uint64_t slot)
{
    return (ag_block_state)(sheet->tags[slot] >> AG_OWNER_BITS);
}

static inline ag_block_state ag_block_state_of(const ag_page_store *store, ag_layout_block block)
{
    return ag_sheet_state(ag_block_sheet(store, block), block % AG_SHEET_BLOCKS);
}

static inline ag_layout_block ag_sheet_block(const ag_sheet *sheet, uint64_t slot)
{
    return sheet->number * AG_SHEET_BLOCKS + (uint32_t)slot;
}

/* The slots whose blocks overlap `place`. */
static inline uint64_t ag_sheet_overlapping(const ag_sheet *sheet, ag_inset place)
{
    if (!sheet->used || !ag_inset_overlap(sheet->bounds, place))
        return 0;
    return sheet->used & ag_scan_holding(sheet->places, AG_SHEET_BLOCKS, ag_inset_inverse(place));
}

static inline bool ag_sites_overlap(ag_site a, ag_site b)
{
    return a.page == b.page && ag_inset_overlap(a.place, b.place);
}

static inline uint32_t ag_page_area(const ag_layout_page *page)
{
    return ag_inset_area(page->whole);
}

#endif
