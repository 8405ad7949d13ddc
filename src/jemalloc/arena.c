#include "atlasgate/jemalloc.h"

#include <jemalloc/jemalloc.h>
#include <stdatomic.h>
#include <stdio.h>

/* It lies in its own arena. */
struct ag_jemalloc {
    ag_allocator hooks;
    unsigned index;
    atomic_size_t blocks; /* relaxed: a caller orders its releases before the destroy */
};

/* A thread's cache would mix this arena's memory with others', and outlive it. */
static int flags_for(unsigned index)
{
    return MALLOCX_ARENA(index) | MALLOCX_TCACHE_NONE;
}

static void *allocate(void *user, size_t size, size_t alignment)
{
    ag_jemalloc *arena = user;
    void *memory = mallocx(size, flags_for(arena->index) | MALLOCX_ALIGN(alignment));
    if (memory)
        atomic_fetch_add_explicit(&arena->blocks, 1, memory_order_relaxed);
    return memory;
}

static void release(void *user, void *memory, size_t size)
{
    ag_jemalloc *arena = user;
    (void)size; /* sdallocx() would need the alignment too */
    dallocx(memory, MALLOCX_TCACHE_NONE);
    atomic_fetch_sub_explicit(&arena->blocks, 1, memory_order_relaxed);
}

static void destroy_arena(unsigned index)
{
    char name[sizeof "arena.4294967295.destroy"];
    snprintf(name, sizeof name, "arena.%u.destroy", index);
    mallctl(name, NULL, NULL, NULL, 0);
}

ag_status ag_jemalloc_create(ag_jemalloc **arena)
{
    if (!arena)
        return AG_BAD_ARGUMENT;
    *arena = NULL;
    unsigned index;
    size_t size = sizeof index;
    if (mallctl("arenas.create", &index, &size, NULL, 0) != 0)
        return AG_OUT_OF_MEMORY;
    ag_jemalloc *made = mallocx(sizeof *made, flags_for(index));
    if (!made) {
        destroy_arena(index);
        return AG_OUT_OF_MEMORY;
    }
    *made = (ag_jemalloc){.hooks = {made, allocate, release}, .index = index};
    *arena = made;
    return AG_OK;
}

ag_status ag_jemalloc_destroy(ag_jemalloc *arena)
{
    if (!arena)
        return AG_OK;
    if (atomic_load_explicit(&arena->blocks, memory_order_relaxed))
        return AG_BUSY;
    destroy_arena(arena->index);
    return AG_OK;
}

const ag_allocator *ag_jemalloc_allocator(const ag_jemalloc *arena)
{
    return &arena->hooks;
}
