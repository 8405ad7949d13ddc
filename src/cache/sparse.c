#include "cache/sparse.h"

#include "base/assert.h"

#include <string.h>

static uint32_t end_of_chunk(uint32_t index)
{
    return (index | (AG_SPARSE_WIDTH - 1)) + 1;
}

static void set_end(ag_sparse *array, uint32_t end)
{
    atomic_store_explicit(&array->end, end, memory_order_relaxed);
}

static void set_chunk(ag_sparse *array, uint32_t index, ag_sparse_chunk *chunk)
{
    ag_sparse_branch *branch = atomic_load(&array->branches[index >> 2 * AG_SPARSE_SHIFT]);
    /* [sparse] Release; pairs with ag_sparse_chunk_of(). */
    atomic_store_explicit(&branch->chunks[(index >> AG_SPARSE_SHIFT) % AG_SPARSE_WIDTH], chunk,
                          memory_order_release);
}

bool ag_sparse_reserve(ag_sparse *array, ag_heap *heap, uint32_t index, size_t item_size)
{
    AG_ASSERT(index < 1 << 3 * AG_SPARSE_SHIFT);
    if (ag_sparse_chunk_of(array, index))
        return true;
    _Atomic(ag_sparse_branch *) *branch = &array->branches[index >> 2 * AG_SPARSE_SHIFT];
    /* [sparse] At least release. A branch stays: it is a byte for each 32 items. */
    if (!atomic_load(branch))
        atomic_store(branch, ag_alloc_zeroed(heap, sizeof(ag_sparse_branch)));
    size_t bytes = sizeof(ag_sparse_chunk) + AG_SPARSE_WIDTH * item_size;
    ag_sparse_chunk *chunk = atomic_load(branch) ? ag_alloc_lines(heap, bytes) : NULL;
    if (!chunk)
        return false;
    memset(chunk, 0, bytes);
    chunk->header.bytes = bytes;
    set_chunk(array, index, chunk);
    if (index >= ag_sparse_end(array))
        set_end(array, end_of_chunk(index));
    return true;
}

static void lower_end_past(ag_sparse *array, uint32_t absent)
{
    if (end_of_chunk(absent) == ag_sparse_end(array))
        set_end(array, end_of_chunk(absent) - AG_SPARSE_WIDTH);
}

ag_block_header *ag_sparse_take(ag_sparse *array, uint32_t index)
{
    ag_sparse_chunk *chunk = ag_sparse_chunk_of(array, index);
    AG_ASSERT(chunk);
    set_chunk(array, index, NULL);
    lower_end_past(array, index);
    return &chunk->header;
}

bool ag_sparse_sweep(ag_sparse *array, uint32_t *first)
{
    if (!array->swept_down_to && array->wants_sweep) {
        array->swept_down_to = ag_sparse_end(array);
        array->wants_sweep = false;
    }
    if (!array->swept_down_to)
        return false;
    *first = array->swept_down_to -= AG_SPARSE_WIDTH;
    if (!ag_sparse_chunk_of(array, *first))
        lower_end_past(array, *first);
    return true;
}

void ag_sparse_release(ag_sparse *array, ag_heap *heap)
{
    for (uint32_t first = 0; first < ag_sparse_end(array); first += AG_SPARSE_WIDTH) {
        ag_sparse_chunk *chunk = ag_sparse_chunk_of(array, first);
        if (chunk)
            ag_free(heap, chunk, chunk->header.bytes);
    }
    for (size_t at = 0; at < AG_SPARSE_WIDTH; at++)
        ag_free(heap, atomic_load(&array->branches[at]), sizeof(ag_sparse_branch));
}
