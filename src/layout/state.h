/* What the files of the layout share. */
#ifndef AG_LAYOUT_STATE_H
#define AG_LAYOUT_STATE_H

#include "layout/layout.h"
#include "layout/space.h"

/* A VACATED block has been freed, but its page's space does not know yet: freeing may not
 * allocate. */
enum { AG_UNUSED, AG_ARRIVING, AG_LIVE, AG_PINNED, AG_LEAVING, AG_RETIRED, AG_VACATED };

typedef struct ag_block_record {
    ag_inset place;
    uint32_t owner, next;
    uint16_t page;
    uint8_t state;
} ag_block_record;

typedef struct ag_layout_page {
    ag_space space;
    uint64_t staying; /* area that is neither leaving nor retired */
    uint32_t width, height;
    ag_layout_block vacated;
    bool open, sealed;
} ag_layout_page;

struct ag_layout {
    ag_heap *heap;
    ag_layout_config config;
    ag_layout_page *pages;
    size_t page_capacity;
    ag_block_record *blocks;
    size_t block_count, block_capacity;
    ag_layout_block unused;
    ag_layout_move *moves;
    size_t move_count, move_capacity;
    bool waiting;
};

void ag_layout_set_state(ag_layout *layout, ag_layout_block block, int state);
ag_status ag_layout_find_on(ag_layout *layout, uint32_t page, int width, int height,
                            ag_inset *place);
/* On the fullest page other than `except`. */
ag_status ag_layout_find(ag_layout *layout, uint32_t except, int width, int height, uint32_t *page,
                         ag_inset *place);
ag_status ag_layout_occupy(ag_layout *layout, uint32_t page, ag_inset place, ag_layout_spot *spot);

#endif
