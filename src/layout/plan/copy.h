/* The planner's own copy of a layout, and the message that brings it up to date.
 *
 * Both layouts note which pages and slabs they change. A message has the pump's version of each
 * that either has changed, so it also undoes whatever of a plan the pump did not take over. */
#ifndef AG_LAYOUT_COPY_H
#define AG_LAYOUT_COPY_H

#include "layout/state.h"

typedef struct ag_page_record {
    uint32_t index, stuck;
    uint64_t serial; /* 0 if it is closed */
    ag_inset whole;
    bool sealed;
} ag_page_record;

typedef struct ag_slab_record {
    uint32_t number, page;
    ag_slab_contents has; /* with no slot used if there is no such slab */
} ag_slab_record;

/* All zeros is a copy that has not been made yet. */
typedef struct ag_copy {
    ag_layout *layout;

    ag_page_record *pages;
    size_t page_count, page_capacity;
    ag_slab_record *slabs;
    size_t slab_count, slab_capacity;
    bool is_complete; /* the message has every change */
    bool is_behind;   /* the last one had not, or the copy has not done with it */
    uint64_t change_count;
    uint32_t last_number;
    ag_layout_config config;
    ag_history history;
    ag_windows windows;
    ag_inset shrink_goal;
} ag_copy;

/* On the pump's thread. Returns false if memory runs out. */
bool ag_copy_send(ag_copy *copy, ag_layout *original);
/* On the planner's. AG_PENDING if the copy is not yet up to date. */
ag_status ag_copy_receive(ag_copy *copy);
/* Whether it keeps far more than the original has left. */
bool ag_copy_is_oversized(const ag_copy *copy, const ag_layout *original);
void ag_copy_release(ag_copy *copy, ag_heap *heap);

#endif
