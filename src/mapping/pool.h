/* Blocks of one size, set aside in advance so that a commit can take them without allocating.
 *
 * A pool keeps some spare beyond its reservations, and more each time that it has to allocate a
 * block after freeing one, so that steady commits of any size soon allocate nothing. */
#ifndef AG_MAPPING_POOL_H
#define AG_MAPPING_POOL_H

#include "base/assert.h"
#include "base/heap.h"

typedef struct ag_spare {
    struct ag_spare *next;
} ag_spare;

typedef struct ag_pool {
    size_t block_size;
    ag_spare *first;
    size_t count;
    size_t reserved; /* never more than `count` plus what a draft has taken */
    size_t spare_bytes;
    size_t freed; /* blocks that it has not had to allocate again */
} ag_pool;

bool ag_pool_reserve(ag_pool *pool, ag_heap *heap, size_t blocks);
/* For a block that was taken and never shown. */
void ag_pool_put_back(ag_pool *pool, void *block);
void ag_pool_give(ag_pool *pool, ag_heap *heap, void *block);
/* For once a tick: lowers the spare, and faster if idle. Returns whether none is left. */
bool ag_pool_cool(ag_pool *pool, bool is_idle);
/* Frees the blocks beyond the reservations and the spare, for one of the allowance each. Returns
 * false if that ran out. */
bool ag_pool_trim(ag_pool *pool, ag_heap *heap, size_t *allowance);
void ag_pool_release(ag_pool *pool, ag_heap *heap);

/* The block was reserved. */
static inline void *ag_pool_take(ag_pool *pool)
{
    AG_ASSERT(pool->count);
    ag_spare *block = pool->first;
    pool->first = block->next;
    pool->count--;
    return block;
}

#endif
