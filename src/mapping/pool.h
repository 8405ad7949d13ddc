/* Blocks of one size, set aside in advance so that a commit can take them without allocating. */
#ifndef AG_MAPPING_POOL_H
#define AG_MAPPING_POOL_H

#include "base/heap.h"

typedef struct ag_spare {
    struct ag_spare *next;
} ag_spare;

typedef struct ag_pool {
    size_t block_size;
    ag_spare *first;
    size_t count;
    size_t promised; /* never more than `count` plus what a draft has taken */
} ag_pool;

bool ag_pool_promise(ag_pool *pool, ag_heap *heap, size_t blocks);
/* For a block that was taken and never shown. */
void ag_pool_put_back(ag_pool *pool, void *block);
void ag_pool_give(ag_pool *pool, ag_heap *heap, void *block);
/* Frees the blocks that are not promised, but for a few that keep later commits warm. */
void ag_pool_trim(ag_pool *pool, ag_heap *heap);
void ag_pool_release(ag_pool *pool, ag_heap *heap);

/* The block was promised. */
static inline void *ag_pool_take(ag_pool *pool)
{
    ag_spare *block = pool->first;
    pool->first = block->next;
    pool->count--;
    return block;
}

#endif
