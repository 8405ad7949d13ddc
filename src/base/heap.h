/* The caller's allocator, and a count of what was taken from it. Any thread may use a heap. */
#ifndef AG_BASE_HEAP_H
#define AG_BASE_HEAP_H

#include "atlasgate/base.h"
#include "platform/memory.h"

#include <stdatomic.h>

typedef struct ag_heap {
    ag_allocator hooks;
    atomic_size_t bytes;
} ag_heap;

/* NULL means the C library. AG_BAD_ARGUMENT if a hook is missing. */
ag_status ag_heap_init(ag_heap *heap, const ag_allocator *hooks);
size_t ag_heap_bytes(const ag_heap *heap);

/* Each returns NULL on failure; `size` is not 0. */
void *ag_alloc(ag_heap *heap, size_t size);
void *ag_alloc_zeroed(ag_heap *heap, size_t size);
void *ag_alloc_lines(ag_heap *heap, size_t size); /* aligned to a cache line */
/* NULL is ignored. */
void ag_free(ag_heap *heap, void *memory, size_t size);

/* Makes, zeroed and aligned to a cache line, an object whose first member is its own heap. */
ag_status ag_alloc_with_heap(const ag_allocator *hooks, size_t size, void **object);
void ag_free_with_heap(void *object, size_t size);

/* Grows the array at `*items` to at least `needed` items; those added are zeroed. */
bool ag_grow(ag_heap *heap, void *items, size_t *capacity, size_t needed, size_t item_size);
#define AG_GROW(heap, items, capacity, needed)                                                     \
    ((needed) <= (capacity) || ag_grow(heap, &(items), &(capacity), needed, sizeof *(items)))

#endif
