#include "mapping/pool.h"

#include "platform/sanitizer.h"

void ag_pool_put_back(ag_pool *pool, void *block)
{
    ag_spare *spare = block;
    spare->next = pool->first;
    pool->first = spare;
    pool->count++;
}

bool ag_pool_reserve(ag_pool *pool, ag_heap *heap, size_t blocks)
{
    while (pool->count < pool->reserved + blocks) {
        void *block = ag_alloc_lines(heap, pool->block_size);
        if (!block)
            return false;
        ag_pool_put_back(pool, block);
    }
    pool->reserved += blocks;
    return true;
}

static bool has_surplus(const ag_pool *pool, size_t spare_bytes)
{
    return pool->count * pool->block_size > pool->reserved * pool->block_size + spare_bytes;
}

void ag_pool_give(ag_pool *pool, ag_heap *heap, void *block)
{
    /* A sanitizer cannot see a use after free through a private list. */
    if (AG_SANITIZED || has_surplus(pool, AG_WARM_POOL_BYTES))
        ag_free(heap, block, pool->block_size);
    else
        ag_pool_put_back(pool, block);
}

bool ag_pool_trim(ag_pool *pool, ag_heap *heap, size_t spare_bytes, size_t *allowance)
{
    for (; has_surplus(pool, spare_bytes); --*allowance) {
        if (!*allowance)
            return false;
        ag_free(heap, ag_pool_take(pool), pool->block_size);
    }
    return true;
}

void ag_pool_release(ag_pool *pool, ag_heap *heap)
{
    while (pool->count)
        ag_free(heap, ag_pool_take(pool), pool->block_size);
}
