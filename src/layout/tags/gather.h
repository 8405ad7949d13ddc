/* Moving a tag's blocks together. Tags are poured one after another into one page, the fill, and
 * what does not fit there starts the next. So a small tag ends up on one page or two. */
#ifndef AG_LAYOUT_GATHER_H
#define AG_LAYOUT_GATHER_H

#include "layout/plan/planning.h"
#include "layout/tags.h"
#include "layout/tags/index.h"

enum { AG_GATHERED_AT_A_TIME = 256, AG_PERCENT_NOT_WORTH_MOVING = 2 };

typedef enum ag_gather_result {
    AG_GATHERED,
    AG_GATHER_SLICE_OVER,
    AG_GATHER_WAITS,   /* for what the moves so far have left to come free */
    AG_GATHER_NO_ROOM, /* and no page can be opened */
} ag_gather_result;

/* A page that may be closed between two slices. All zeros is none. */
typedef struct ag_page_name {
    uint32_t index;
    uint64_t serial;
} ag_page_name;

typedef struct ag_gathering {
    ag_tag_index index;
    ag_page_supply supply;
    ag_planning planning; /* on the pump's layout */

    ag_page_name source; /* that is being emptied */
    ag_page_name fill, last_fill;
    uint64_t filled[AG_MAX_PAGES / 64]; /* a bit for each page that has been the fill */
    bool fill_began_empty;
    bool has_waited;        /* since a page was last opened */
    uint32_t percent_fills; /* how full an empty page gets, on average */

    /* Of the tag that is being gathered. */
    uint64_t area_left;
    bool may_use_last_fill;
    uint64_t batch[AG_GATHERED_AT_A_TIME]; /* a sort key above an owner; the first is last */
    size_t batch_count;
} ag_gathering;

/* Chooses what of the tag is to move: all that is on the source, and all else but what lies well.
 */
void ag_begin_gathering(ag_gathering *self, ag_tag_entry *entry);
/* AG_GATHERED too if no tag is being gathered. */
ag_gather_result ag_go_on_gathering(ag_gathering *self);
/* Moves a block of the source that has no tag. */
ag_gather_result ag_move_untagged(ag_gathering *self, ag_layout_block block);

bool ag_slice_has_room_for(const ag_gathering *self, ag_layout_block block);
/* False if the page is NULL, is the block's own, or has no place. */
bool ag_move_to_page(ag_gathering *self, ag_layout_block block, ag_layout_page *page);

static inline ag_page_name ag_name_page(const ag_layout_page *page)
{
    return (ag_page_name){page->index, page->serial};
}

static inline ag_layout_page *ag_named_page(const ag_gathering *self, ag_page_name name)
{
    ag_layout_page *page = ag_usable_page(self->index.layout, name.index);
    return page && page->serial == name.serial ? page : NULL;
}

/* Whether to move its blocks to a fill would gain next to nothing. */
static inline bool ag_is_well_filled(const ag_gathering *self, const ag_layout_page *page)
{
    return (uint64_t)page->staying * 100 +
               (uint64_t)ag_page_area(page) * AG_PERCENT_NOT_WORTH_MOVING >=
           (uint64_t)ag_page_area(page) * self->percent_fills;
}

static inline bool ag_has_page_bit(const uint64_t *bits, const ag_layout_page *page)
{
    return bits[page->index / 64] >> page->index % 64 & 1;
}

static inline void ag_set_page_bit(uint64_t *bits, const ag_layout_page *page)
{
    bits[page->index / 64] |= UINT64_C(1) << page->index % 64;
}

#endif
