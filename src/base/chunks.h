/* An array whose items never move, so that it can be read while one thread at a time grows it.
 * It grows a chunk at a time, and so wastes little at any size. */
#ifndef AG_BASE_CHUNKS_H
#define AG_BASE_CHUNKS_H

#include "base/heap.h"

enum { AG_CHUNK_SHIFT = 8, AG_CHUNK_ITEMS = 1 << AG_CHUNK_SHIFT };

typedef struct ag_chunk_directory {
    struct ag_chunk_directory *older; /* kept, since a reader may still be in it */
    size_t capacity;
    char *chunks[];
} ag_chunk_directory;

/* All zeros is an empty array. */
typedef struct ag_chunks {
    _Atomic(ag_chunk_directory *) directory;
    _Atomic(uint32_t) count;
} ag_chunks;

/* Makes items [0, count) exist; new ones are zeroed. */
bool ag_chunks_reserve(ag_chunks *array, ag_heap *heap, uint32_t count, size_t item_size);
void ag_chunks_release(ag_chunks *array, ag_heap *heap, size_t item_size);

static inline uint32_t ag_chunks_count(const ag_chunks *array)
{
    /* [chunks] Acquire; pairs with the release in ag_chunks_reserve(). */
    return atomic_load_explicit(&array->count, memory_order_acquire);
}

/* `index` is known to be below the count. */
static inline void *ag_chunks_at(const ag_chunks *array, uint32_t index, size_t item_size)
{
    /* [chunks] Acquire, since the directory may be newer than the count that was seen. */
    ag_chunk_directory *directory = atomic_load_explicit(&array->directory, memory_order_acquire);
    return directory->chunks[index >> AG_CHUNK_SHIFT] + (index % AG_CHUNK_ITEMS) * item_size;
}

#endif
