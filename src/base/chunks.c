#include "base/chunks.h"

#include <string.h>

static size_t directory_bytes(size_t capacity)
{
    return sizeof(ag_chunk_directory) + capacity * sizeof(char *);
}

static ag_chunk_directory *directory_with_room(ag_chunks *array, ag_heap *heap, size_t used)
{
    ag_chunk_directory *old = atomic_load(&array->directory);
    if (old && used < old->capacity)
        return old;
    size_t capacity = old ? 2 * old->capacity : 8;
    ag_chunk_directory *directory = ag_alloc(heap, directory_bytes(capacity));
    if (!directory)
        return NULL;
    directory->older = old;
    directory->capacity = capacity;
    if (old)
        memcpy(directory->chunks, old->chunks, used * sizeof(char *));
    /* [chunks] Release; without it a reader could see the directory before its contents. */
    atomic_store_explicit(&array->directory, directory, memory_order_release);
    return directory;
}

bool ag_chunks_reserve(ag_chunks *array, ag_heap *heap, uint32_t count, size_t item_size)
{
    for (uint32_t have = ag_chunks_count(array); have < count; have += AG_CHUNK_ITEMS) {
        ag_chunk_directory *directory = directory_with_room(array, heap, have >> AG_CHUNK_SHIFT);
        char *chunk = directory ? ag_alloc_lines(heap, AG_CHUNK_ITEMS * item_size) : NULL;
        if (!chunk)
            return false;
        directory->chunks[have >> AG_CHUNK_SHIFT] = memset(chunk, 0, AG_CHUNK_ITEMS * item_size);
        /* [chunks] Release; without it a reader could index a chunk that is not there yet. */
        atomic_store_explicit(&array->count, have + AG_CHUNK_ITEMS, memory_order_release);
    }
    return true;
}

void ag_chunks_release(ag_chunks *array, ag_heap *heap, size_t item_size)
{
    ag_chunk_directory *directory = atomic_load(&array->directory);
    for (uint32_t chunk = 0; chunk < ag_chunks_count(array) >> AG_CHUNK_SHIFT; chunk++)
        ag_free(heap, directory->chunks[chunk], AG_CHUNK_ITEMS * item_size);
    while (directory) {
        ag_chunk_directory *older = directory->older;
        ag_free(heap, directory, directory_bytes(directory->capacity));
        directory = older;
    }
    atomic_store(&array->directory, NULL);
    atomic_store(&array->count, 0);
}
