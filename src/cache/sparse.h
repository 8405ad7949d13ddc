/* An array of up to 2^24 items, in chunks that come and go one by one. Items never move.
 *
 * One thread at a time changes it. Others may look items up inside a read section, provided that a
 * chunk which is taken out gets a grace period before it is freed. The chunks hang in a tree of
 * fixed shape, so there is no directory to copy when it grows. */
#ifndef AG_CACHE_SPARSE_H
#define AG_CACHE_SPARSE_H

#include "cache/retired.h"

#include <stdalign.h>

enum { AG_SPARSE_SHIFT = 8, AG_SPARSE_WIDTH = 1 << AG_SPARSE_SHIFT };

typedef struct ag_sparse_chunk {
    ag_block_header header;
    uint32_t used; /* for the array's owner to count with */
    alignas(AG_CACHE_LINE) char items[];
} ag_sparse_chunk;

typedef struct ag_sparse_branch {
    _Atomic(ag_sparse_chunk *) chunks[AG_SPARSE_WIDTH];
} ag_sparse_branch;

/* All zeros is empty. */
typedef struct ag_sparse {
    _Atomic(ag_sparse_branch *) branches[AG_SPARSE_WIDTH];
    _Atomic(uint32_t) end;
    uint32_t swept_down_to;
    bool wants_sweep; /* set it when a chunk may have fallen out of use */
} ag_sparse;

/* Makes the chunk of `index` exist; a new one is zeroed. */
bool ag_sparse_reserve(ag_sparse *array, ag_heap *heap, uint32_t index, size_t item_size);
/* Takes out the chunk of `index`, which exists. */
ag_block_header *ag_sparse_take(ag_sparse *array, uint32_t index);
void ag_sparse_release(ag_sparse *array, ag_heap *heap);

/* One step of a sweep from the end down: gives the first index of the next chunk to look at, which
 * may not exist. False if no sweep is wanted. */
bool ag_sparse_sweep(ag_sparse *array, uint32_t *first);

static inline bool ag_sparse_is_sweeping(const ag_sparse *array)
{
    return array->swept_down_to || array->wants_sweep;
}

/* No item exists from here on. Relaxed, since each lookup checks for itself. */
static inline uint32_t ag_sparse_end(const ag_sparse *array)
{
    return atomic_load_explicit(&array->end, memory_order_relaxed);
}

/* NULL if there is none. */
static inline ag_sparse_chunk *ag_sparse_chunk_of(const ag_sparse *array, uint32_t index)
{
    /* [sparse] Acquire; pairs with the stores in sparse.c.
     * Without it a reader could see a branch or a chunk before it was zeroed. */
    ag_sparse_branch *branch =
        atomic_load_explicit(&array->branches[index >> 2 * AG_SPARSE_SHIFT], memory_order_acquire);
    uint32_t at = (index >> AG_SPARSE_SHIFT) % AG_SPARSE_WIDTH;
    return branch ? atomic_load_explicit(&branch->chunks[at], memory_order_acquire) : NULL;
}

/* NULL if its chunk does not exist. */
static inline void *ag_sparse_at(const ag_sparse *array, uint32_t index, size_t item_size)
{
    ag_sparse_chunk *chunk = ag_sparse_chunk_of(array, index);
    return chunk ? chunk->items + index % AG_SPARSE_WIDTH * item_size : NULL;
}

#endif
