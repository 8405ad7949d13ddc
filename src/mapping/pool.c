#include "mapping/pool.h"

#include "base/geometry.h"
#include "platform/sanitizer.h"

enum { LEAST_SPARE_BYTES = 64 << 10, MOST_SPARE_BYTES = 4 << 20 };
enum { COOLING_TICKS = 256, IDLE_COOLING_BYTES = 128 << 10 };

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
        size_t wanted = pool->spare_bytes + (pool->freed ? pool->block_size : 0);
        pool->spare_bytes = AG_MIN(AG_MAX(wanted, LEAST_SPARE_BYTES), MOST_SPARE_BYTES);
        pool->freed -= pool->freed != 0;
    }
    pool->reserved += blocks;
    return true;
}

bool ag_pool_cool(ag_pool *pool, bool is_idle)
{
    if (is_idle) {
        pool->spare_bytes -= AG_MIN(pool->spare_bytes, IDLE_COOLING_BYTES);
        pool->freed = 0;
    } else if (pool->spare_bytes > LEAST_SPARE_BYTES) {
        pool->spare_bytes -= pool->spare_bytes / COOLING_TICKS;
    }
    return !pool->spare_bytes;
}

static bool has_surplus(const ag_pool *pool)
{
    return pool->count * pool->block_size > pool->reserved * pool->block_size + pool->spare_bytes;
}

void ag_pool_give(ag_pool *pool, ag_heap *heap, void *block)
{
    ag_pool_put_back(pool, block);
    /* A sanitizer cannot see a use after free through a private list. */
    if (AG_SANITIZED || has_surplus(pool)) {
        ag_free(heap, ag_pool_take(pool), pool->block_size);
        pool->freed += !AG_SANITIZED;
    }
}

bool ag_pool_trim(ag_pool *pool, ag_heap *heap, size_t *allowance)
{
    for (; has_surplus(pool); --*allowance) {
        if (!*allowance)
            return false;
        ag_free(heap, ag_pool_take(pool), pool->block_size);
        pool->freed++;
    }
    return true;
}

void ag_pool_release(ag_pool *pool, ag_heap *heap)
{
    while (pool->count)
        ag_free(heap, ag_pool_take(pool), pool->block_size);
}
