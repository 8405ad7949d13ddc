#include "mapping/pool.h"

#include "platform/sanitizer.h"

enum { WARM_BYTES = 256 << 10 };

void ag_pool_put_back(ag_pool *pool, void *block)
{
    ag_spare *spare = block;
    spare->next = pool->first;
    pool->first = spare;
    pool->count++;
}

bool ag_pool_promise(ag_pool *pool, ag_heap *heap, size_t blocks)
{
    while (pool->count < pool->promised + blocks) {
        void *block = ag_alloc_lines(heap, pool->block_size);
        if (!block)
            return false;
        ag_pool_put_back(pool, block);
    }
    pool->promised += blocks;
    return true;
}

static bool has_surplus(const ag_pool *pool)
{
    return pool->count * pool->block_size > pool->promised * pool->block_size + WARM_BYTES;
}

void ag_pool_give(ag_pool *pool, ag_heap *heap, void *block)
{
    /* A sanitizer cannot see a use after free through a private list. */
    if (AG_SANITIZED || has_surplus(pool))
        ag_free(heap, block, pool->block_size);
    else
        ag_pool_put_back(pool, block);
}

void ag_pool_trim(ag_pool *pool, ag_heap *heap)
{
    while (has_surplus(pool))
        ag_free(heap, ag_pool_take(pool), pool->block_size);
}

void ag_pool_release(ag_pool *pool, ag_heap *heap)
{
    while (pool->count)
        ag_free(heap, ag_pool_take(pool), pool->block_size);
}
