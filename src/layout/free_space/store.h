/* What the pages of a layout share: the slabs by number, and notes of what has changed. */
#ifndef AG_LAYOUT_STORE_H
#define AG_LAYOUT_STORE_H

#include "base/chunks.h"
#include "layout/free_space/maximal.h"
#include "layout/free_space/slab.h"

typedef struct ag_slab_entry {
    ag_slab *slab;
    uint32_t next_unused;
    uint32_t next_changed; /* 0 if it has not changed; the last of the list names itself */
} ag_slab_entry;

typedef struct ag_store {
    ag_hole_work work;
    ag_chunks entries;    /* number 0 is not used */
    uint32_t last_number; /* the highest that has been used */
    uint32_t first_unused, first_changed;
    size_t slab_count, row_count, block_count;
    uint64_t change_count; /* how often a number has joined the changed ones */
    ag_link lagging_pages; /* those whose holes are not up to date, oldest first */
    size_t lag;            /* the rectangles that their holes have yet to gain or lose */
    /* Steps that may go into that. Freeing earns about what it usually costs, so only the holes of
     * a large page with scattered blocks fall behind, and ticks pay that off. */
    int64_t lag_credit;
    ag_layout_page *unranked; /* a list of those whose place in the order may have changed */
    uint16_t tick;
} ag_store;

void ag_store_init(ag_store *store, ag_heap *heap);
/* The slabs are gone. */
void ag_store_release(ag_store *store);

/* A number that has no slab, and the memory for its entry; 0 if memory runs out. */
uint32_t ag_store_take_number(ag_store *store);
void ag_store_return_number(ag_store *store, uint32_t number);
bool ag_store_reserve_number(ag_store *store, uint32_t number);
/* A number whose slab has changed, come or gone since it was last taken; 0 if there is none. */
uint32_t ag_store_take_changed(ag_store *store);

static inline ag_slab_entry *ag_store_entry(const ag_store *store, uint32_t number)
{
    return ag_chunks_at(&store->entries, number, sizeof(ag_slab_entry));
}

/* NULL if there is none. Any number may be asked for. */
static inline ag_slab *ag_store_find(const ag_store *store, uint32_t number)
{
    return number < ag_chunks_count(&store->entries) ? ag_store_entry(store, number)->slab : NULL;
}

/* Returns the number's slab, which is about to change. */
static inline ag_slab *ag_store_change(ag_store *store, uint32_t number)
{
    ag_slab_entry *entry = ag_store_entry(store, number);
    if (!entry->next_changed) {
        entry->next_changed = AG_OR(store->first_changed, number);
        store->first_changed = number;
        store->change_count++;
    }
    return entry->slab;
}

static inline ag_slab *ag_block_slab(const ag_store *store, ag_layout_block block)
{
    return ag_store_entry(store, block / AG_SLAB_BLOCKS)->slab;
}

/* NULL if there is no such block. */
static inline ag_slab *ag_block_find_slab(const ag_store *store, ag_layout_block block)
{
    ag_slab *slab = ag_store_find(store, block / AG_SLAB_BLOCKS);
    return slab && slab->has.used & ag_slot_bit(block % AG_SLAB_BLOCKS) ? slab : NULL;
}

static inline ag_inset ag_block_place(const ag_store *store, ag_layout_block block)
{
    return ag_block_slab(store, block)->has.places[block % AG_SLAB_BLOCKS];
}

static inline uint32_t ag_block_owner(const ag_store *store, ag_layout_block block)
{
    return ag_block_slab(store, block)->has.tags[block % AG_SLAB_BLOCKS] % (1U << AG_OWNER_BITS);
}

static inline ag_block_state ag_block_state_of(const ag_store *store, ag_layout_block block)
{
    return ag_slab_state(ag_block_slab(store, block), block % AG_SLAB_BLOCKS);
}

/* In ticks. It wraps round, which makes a very old block seem young for a moment. */
static inline uint32_t ag_slot_age(const ag_store *store, const ag_slab *slab, uint64_t slot)
{
    return (uint16_t)(store->tick - slab->has.since[slot]);
}

#endif
