/* Pages and their free space: the gate's regions, the layout's blocks and the back end's textures,
 * kept in step. A region's tag is its block. Lengths are in texels. Only the owner calls these. */
#ifndef AG_SPACE_SPACE_H
#define AG_SPACE_SPACE_H

#include "gate/owner.h"
#include "layout/tags.h"
#include "outbox/outbox.h"
#include "settings/settings.h"

/* All but the first two are for an atlas with a growing page. */
typedef enum ag_page_use {
    AG_PAGE_CLOSED,
    AG_PAGE_HOLDS_SPRITES,
    AG_PAGE_SUCCESSOR, /* is being filled, to take the place of the one that holds the sprites */
    AG_PAGE_RELAY,     /* moves pass through it, where the back end cannot copy within a page */
    AG_PAGE_REPLACED,  /* snapshots may still show it */
    AG_PAGE_RETURNED,  /* none does, and the gate has forgotten it; batches may still use it */
    AG_PAGE_ABANDONED, /* none ever did; batches may still use it */
} ag_page_use;

typedef struct ag_space_page {
    ag_page page;
    ag_page_use use;
    uint32_t blocks;
    bool is_own;              /* one sprite's, which is too large for any other */
    bool broken;              /* the back end could not create or fill it */
    ag_op_batch *destruction; /* made in advance, so that closing cannot fail */
    uint64_t last_batch;      /* once it is out of use, the last that can name it */
} ag_space_page;

typedef struct ag_space {
    const ag_settings *settings;
    ag_heap *heap;
    ag_outbox *outbox;
    ag_gate *gate;
    ag_mapping *mapping;
    ag_layout *layout;
    ag_tags *tags; /* see tagging.h */

    ag_space_page *pages; /* by index */
    size_t page_capacity;
    uint32_t page_count;
    /* Of the pages that hold sprites and do not grow. Shares are in pages of the cap. */
    uint32_t fixed_pages, fixed_share, own_share;
    uint64_t fixed_area;
    ag_space_page scratch;
    ag_space_page *growing, *successor, *relay; /* each may be NULL */
    bool has_empty_pages, has_useless_pages;    /* perhaps */

    uint64_t occupied;   /* the area of all blocks */
    uint64_t freed_area; /* ever */
    /* All that commits up to this epoch retired has been freed, but for what holders keep. */
    uint64_t collected_epoch;
    ag_upload poison;
    uint64_t poisoned_area; /* being painted */
    uint64_t epoch_being_painted, last_poison_batch, painted_epoch;
} ag_space;

/* After a failure it must still be released. */
ag_status ag_space_init(ag_space *space, const ag_settings *settings, ag_heap *heap,
                        ag_outbox *outbox);
void ag_space_release(ag_space *space);
/* Tells the layout what the outbox's back end can do. There are no pages. */
void ag_space_note_backend(ag_space *space);
const char *ag_space_validate(const ag_space *space);

/* ---- Blocks ---- */

/* Opens a page if it must and may, but never a growing one. The spot is the layout's, in cells. */
ag_status ag_space_place(ag_space *space, uint32_t width, uint32_t height, bool may_rotate,
                         ag_layout_spot *spot);
/* The same, unturned and on any page but that one. No page is growing. */
ag_status ag_space_place_off_page(ag_space *space, uint32_t width, uint32_t height, ag_page page,
                                  ag_layout_spot *spot);
/* Counts a block that the planner has made. */
void ag_space_claim(ag_space *space, const ag_layout_spot *spot);
/* Frees a block that no ticket names. */
void ag_space_unplace(ag_space *space, const ag_layout_spot *spot);
/* Tells the layout whether the slot's sprite may be moved now. */
void ag_space_settle(ag_space *space, uint32_t slot, bool pinned);

/* Frees what has come back, looking at about `*allowance` things, which it takes off. */
void ag_space_collect(ag_space *space, size_t *allowance);
bool ag_space_has_more_to_collect(const ag_space *space);
/* Whether all that was retired up to that epoch is free, but for what holders keep. */
bool ag_space_is_back(const ag_space *space, uint64_t epoch);
/* For the last report of a batch that the space has sent. */
void ag_space_hear(ag_space *space, const ag_op_batch *batch, ag_report report);

/* Below the cap, pages that are not open count as free. */
static inline uint64_t ag_space_free_area(const ag_space *space)
{
    return ag_cap_area(space->settings) - space->occupied;
}

/* What will come free once readers, holders and copies let go of it. */
static inline uint64_t ag_space_returning_area(const ag_space *space)
{
    ag_gate_areas areas = ag_gate_get_areas(space->gate);
    return space->occupied - areas.live - areas.reserved;
}

static inline uint64_t ag_space_epoch(const ag_space *space)
{
    return ag_mapping_newest(space->mapping)->epoch;
}

/* ---- Pages ---- */

/* A growing page is always the layout's page 0, whichever texture it has. */
static inline ag_space_page *ag_space_page_of(const ag_space *space, const ag_layout_spot *spot)
{
    if (!ag_page_grows(space->settings))
        return &space->pages[spot->page];
    return spot->page ? &space->pages[spot->page - 1] : space->growing;
}

static inline uint32_t ag_space_layout_page(const ag_space *space, const ag_space_page *page)
{
    return page == space->growing ? 0 : page->page.index + ag_page_grows(space->settings);
}

/* Toward `max_pages`. */
static inline uint32_t ag_space_pages_counted(const ag_space *space)
{
    return space->fixed_share + (space->growing != NULL);
}

/* Of the pages that the gate has forgotten and the back end still has. */
uint64_t ag_space_returned_page_area(const ag_space *space);
/* Whether there is a growing page that is not at its limit, or the cap allows one to be opened. */
bool ag_page_could_be_larger(const ag_space *space);
/* Whether the limit allows another page now for a growing one: itself, a successor or a relay. */
bool ag_space_may_open_page(const ag_space *space);
/* Opens one that will not grow, if the cap allows it; or else AG_FULL. */
ag_status ag_space_open_fixed_page(ag_space *space, ag_rect size, bool is_own,
                                   ag_space_page **page);
/* One of the desc's size, but not while the growing page could be larger. */
ag_status ag_space_open_usual_page(ag_space *space, ag_space_page **page);
/* For the growing page, `page` is `&space->growing`. */
ag_status ag_space_open_page(ag_space *space, ag_page_use use, ag_rect size, ag_space_page **page);
/* For a successor or relay that is not needed after all. */
void ag_space_abandon_page(ag_space *space, ag_space_page **page);
/* Closes the pages that are of no more use, and the empty ones unless it is told to keep those. */
void ag_space_close_pages(ag_space *space, bool keep_empty);
/* The page through which a move within one of `page`'s size has to go, or one whose id is 0 if it
 * needs none. */
ag_status ag_space_provide_detour(ag_space *space, ag_page page, ag_page *detour);

#endif
