#include "base/heap.h"

#include <stdalign.h>
#include <string.h>

static void *libc_allocate(void *user, size_t size, size_t alignment)
{
    (void)user;
    return ag_system_allocate(size, alignment);
}

static void libc_release(void *user, void *memory, size_t size)
{
    (void)user;
    (void)size;
    ag_system_free(memory);
}

ag_status ag_heap_init(ag_heap *heap, const ag_allocator *hooks)
{
    if (hooks && (!hooks->allocate || !hooks->release))
        return AG_BAD_ARGUMENT;
    heap->hooks = hooks ? *hooks : (ag_allocator){NULL, libc_allocate, libc_release};
    atomic_init(&heap->bytes, 0);
    return AG_OK;
}

/* The count is only a statistic, so every access to it is relaxed. */
size_t ag_heap_bytes(const ag_heap *heap)
{
    return atomic_load_explicit(&heap->bytes, memory_order_relaxed);
}

static void *allocate(ag_heap *heap, size_t size, size_t alignment)
{
    void *memory = heap->hooks.allocate(heap->hooks.user, size, alignment);
    if (memory)
        atomic_fetch_add_explicit(&heap->bytes, size, memory_order_relaxed);
    return memory;
}

void *ag_alloc(ag_heap *heap, size_t size)
{
    return allocate(heap, size, alignof(max_align_t));
}

void *ag_alloc_zeroed(ag_heap *heap, size_t size)
{
    void *memory = ag_alloc(heap, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void *ag_alloc_lines(ag_heap *heap, size_t size)
{
    return allocate(heap, size, AG_CACHE_LINE);
}

void ag_free(ag_heap *heap, void *memory, size_t size)
{
    if (!memory)
        return;
    atomic_fetch_sub_explicit(&heap->bytes, size, memory_order_relaxed);
    heap->hooks.release(heap->hooks.user, memory, size);
}

ag_status ag_alloc_with_heap(const ag_allocator *hooks, size_t size, void **object)
{
    ag_heap first;
    ag_status status = ag_heap_init(&first, hooks);
    if (status != AG_OK)
        return status;
    ag_heap *own = ag_alloc_lines(&first, size);
    if (!own)
        return AG_OUT_OF_MEMORY;
    memset(own, 0, size);
    own->hooks = first.hooks;
    atomic_init(&own->bytes, size);
    *object = own;
    return AG_OK;
}

void ag_free_with_heap(void *object, size_t size)
{
    ag_allocator hooks = ((ag_heap *)object)->hooks;
    hooks.release(hooks.user, object, size);
}

bool ag_grow(ag_heap *heap, void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return true;
    size_t grown = *capacity + *capacity / 2 + 4;
    if (grown < needed)
        grown = needed;
    if (grown > SIZE_MAX / item_size)
        return false;
    char *larger = ag_alloc(heap, grown * item_size);
    if (!larger)
        return false;
    void *old;
    memcpy(&old, items, sizeof old);
    size_t old_bytes = *capacity * item_size;
    if (old)
        memcpy(larger, old, old_bytes);
    memset(larger + old_bytes, 0, grown * item_size - old_bytes);
    ag_free(heap, old, old_bytes);
    memcpy(items, &larger, sizeof larger);
    *capacity = grown;
    return true;
}
