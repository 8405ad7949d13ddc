/* Blocks of one size, set aside in advance so that a commit can take them without allocating. */
#ifndef AG_MAPPING_POOL_H
#define AG_MAPPING_POOL_H

#include "base/heap.h"

/* What a pool keeps beyond its reservations, so that steady commits allocate nothing. */
enum { AG_WARM_POOL_BYTES = 256 << 10 };

typedef struct ag_spare {
    struct ag_spare *next;
} ag_spare;

typedef struct ag_pool {
    size_t block_size;
    ag_spare *first;
    size_t count;
    size_t reserved; /* never more than `count` plus what a draft has taken */
} ag_pool;

bool ag_pool_reserve(ag_pool *pool, ag_heap *heap, size_t blocks);
/* For a block that was taken and never shown. */
void ag_pool_put_back(ag_pool *pool, void *block);
void ag_pool_give(ag_pool *pool, ag_heap *heap, void *block);
/* Frees the blocks that are not reserved, but for `spare_bytes`, for one of the allowance each.
 * Returns false if that ran out. */
bool ag_pool_trim(ag_pool *pool, ag_heap *heap, size_t spare_bytes, size_t *allowance);
void ag_pool_release(ag_pool *pool, ag_heap *heap);

/* The block was reserved. */
static inline void *ag_pool_take(ag_pool *pool)
{
    ag_spare *block = pool->first;
    pool->first = block->next;
    pool->count--;
    return block;
}

#endif
