/* One page: its slabs, and the holes between their blocks and rows.
 *
 * The holes lag behind the blocks until someone asks for them. That lets freeing do without memory,
 * and saves work: neighbours that come or go together are applied as one rectangle, and a page that
 * lost most of its blocks starts again from those that are left. */
#ifndef AG_LAYOUT_PAGE_H
#define AG_LAYOUT_PAGE_H

#include "layout/free_space/row.h"
#include "layout/free_space/slab_index.h"
#include "layout/free_space/store.h"

enum { AG_LOOSE, AG_ROWS, AG_SLAB_KINDS };

/* Where a walk that is made in slices goes on. */
typedef struct ag_slab_cursor {
    uint32_t positions[AG_SLAB_KINDS];
} ag_slab_cursor;

struct ag_layout_page {
    ag_row_bins *bins; /* NULL until it has had a row */
    ag_holes holes;
    ag_inset whole;
    ag_inset mapped;   /* what `whole` was when the holes were last up to date */
    uint32_t occupied; /* the area of all blocks */
    uint32_t staying;  /* of those that are neither leaving nor retired */
    uint32_t block_count, pinned_count;
    uint32_t lag;   /* the rectangles that the holes have yet to gain or lose, the run aside */
    uint32_t uncut; /* of those, the ones to lose */
    uint32_t stuck; /* the area of a block that could not be moved off; 0 if none */
    uint32_t index;
    uint64_t serial;   /* tells it from the pages that had its index before */
    uint64_t last_add; /* a tick; only the pump knows it */
    bool sealed;
    bool has_run;
    ag_inset run;      /* the latest loose blocks, side by side, not yet cut from the holes */
    ag_inset run_hole; /* the free rectangle that the run may go on in */
    ag_slab_index slabs[AG_SLAB_KINDS];
    ag_slab *with_room; /* a ring of loose slabs */
    ag_link lagging_slabs;
    ag_insets freed; /* rectangles that the holes have yet to gain, and that no slab records */
    ag_link lagging;

    struct {
        uint32_t position, level;
        uint32_t staying; /* when it was last ranked */
        bool is_stale;
        ag_layout_page *next_stale;
    } rank;
    ag_slab_cursor next_listed;
    uint32_t next_dissolved; /* a position among the rows */
};

typedef struct ag_site {
    ag_layout_page *page;
    ag_inset place;
} ag_site;

/* NULL if memory runs out. */
ag_layout_page *ag_page_create(ag_store *store, uint32_t index, ag_inset whole);
/* It is not among the unranked. */
void ag_page_destroy(ag_store *store, ag_layout_page *page);

/* An empty slab. `row` is 0 for a loose one. If memory runs out, it returns NULL and the number is
 * still the caller's. */
ag_slab *ag_slab_create(ag_store *store, ag_layout_page *page, uint32_t number, ag_inset row);
/* The holes learn nothing of this. */
void ag_slab_destroy(ag_store *store, ag_slab *slab);
/* Says what of a slab the holes are behind with. */
void ag_slab_set_lag(ag_store *store, ag_slab *slab, ag_slots vacated, ag_slots uncut);
/* Puts a loose slab in the ring of those with room, or takes it out, as it deserves. */
void ag_slab_file(ag_slab *slab);
/* For a slab with nothing vacated: destroys it if it is empty, or else files it and draws its
 * bounds tight. */
void ag_slab_review(ag_store *store, ag_slab *slab);
/* Takes from `slots` its first, and those after it that make one rectangle with it. */
ag_inset ag_slab_pop_run(const ag_slab *slab, ag_slots *slots);
/* There is room for it in `page->freed`. */
void ag_page_note_freed(ag_store *store, ag_layout_page *page, ag_inset freed);
/* Changes its size. What lies outside is gone before the holes are next asked for. */
void ag_page_set_whole(ag_store *store, ag_layout_page *page, ag_inset whole);

/* Each returns false if memory runs out. */
bool ag_page_cut_run(ag_store *store, ag_layout_page *page);
/* Brings the holes up to date, or works at that until the count of steps reaches `last_step`. */
bool ag_page_catch_up(ag_store *store, ag_layout_page *page, uint64_t last_step);
/* Likewise, as far as the store's credit goes. The holes then cover no block, but may lack some of
 * what has been freed. */
bool ag_page_refresh(ag_store *store, ag_layout_page *page);

static inline ag_slab_index *ag_index_of(const ag_slab *slab)
{
    return &slab->page->slabs[slab->has.row ? AG_ROWS : AG_LOOSE];
}

static inline void ag_page_unrank(ag_store *store, ag_layout_page *page)
{
    if (page->rank.is_stale)
        return;
    page->rank.is_stale = true;
    page->rank.next_stale = store->unranked;
    store->unranked = page;
}

/* Whether two rectangles that do not overlap make one. */
static inline bool ag_insets_adjoin(ag_inset a, ag_inset b)
{
    return ag_inset_area(ag_inset_join(a, b)) == ag_inset_area(a) + ag_inset_area(b);
}

static inline bool ag_sites_overlap(ag_site a, ag_site b)
{
    return a.page == b.page && ag_inset_overlap(a.place, b.place);
}

static inline uint32_t ag_page_area(const ag_layout_page *page)
{
    return ag_inset_area(page->whole);
}

static inline ag_site ag_block_site(const ag_store *store, ag_layout_block block)
{
    const ag_slab *slab = ag_block_slab(store, block);
    return (ag_site){slab->page, slab->has.places[block % AG_SLAB_BLOCKS]};
}

/* A walk over the slabs that may have a block in a site: the loose ones, and then the rows. */
typedef struct ag_site_walk {
    ag_slab_walk kinds[AG_SLAB_KINDS];
} ag_site_walk;

static inline ag_site_walk ag_walk_site(ag_site site)
{
    return (ag_site_walk){{ag_walk_from(&site.page->slabs[AG_LOOSE], site.place, 0),
                           ag_walk_from(&site.page->slabs[AG_ROWS], site.place, 0)}};
}

static inline ag_slab *ag_site_next(ag_site_walk *walk)
{
    ag_slab *loose = ag_walk_next(&walk->kinds[AG_LOOSE]);
    return loose ? loose : ag_walk_next(&walk->kinds[AG_ROWS]);
}

#endif
