#include "common/memory.h"

#include "common/run.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { ALLOCATIONS_PER_REFUSAL = 2000 };

static const ag_allocator *source;
static atomic_size_t allocated;
static atomic_bool is_unreliable;
static _Atomic(uint64_t) refusals;

#ifdef STRESS_JEMALLOC
#include "atlasgate/jemalloc.h"

static ag_jemalloc *arena;

static const ag_allocator *open_source(void)
{
    SUCCEED(ag_jemalloc_create(&arena));
    return ag_jemalloc_allocator(arena);
}

static void close_source(void)
{
    SUCCEED(ag_jemalloc_destroy(arena));
}

const char *memory_source(void)
{
    return "jemalloc";
}
#else
static void *libc_allocate(void *user, size_t size, size_t alignment)
{
    (void)user;
    void *memory;
    size_t least = sizeof memory;
    return posix_memalign(&memory, alignment < least ? least : alignment, size) ? NULL : memory;
}

static void libc_release(void *user, void *memory, size_t size)
{
    (void)user;
    (void)size;
    free(memory);
}

static const ag_allocator *open_source(void)
{
    static const ag_allocator libc = {NULL, libc_allocate, libc_release};
    return &libc;
}

static void close_source(void)
{
}

const char *memory_source(void)
{
    return "malloc";
}
#endif

static void *counted_allocate(void *user, size_t size, size_t alignment)
{
    (void)user;
    if (PEEK(is_unreliable) && one_in(ALLOCATIONS_PER_REFUSAL)) {
        BUMP(refusals, 1);
        return NULL;
    }
    void *memory = source->allocate(source->user, size, alignment);
    if (memory)
        BUMP(allocated, size);
    return memory;
}

static void counted_release(void *user, void *memory, size_t size)
{
    (void)user;
    BUMP(allocated, -size);
    source->release(source->user, memory, size);
}

const ag_allocator *memory_open(void)
{
    static const ag_allocator counted = {NULL, counted_allocate, counted_release};
    source = open_source();
    return &counted;
}

void memory_close(void)
{
    REQUIRE(!memory_allocated(), "%zu bytes were never released", memory_allocated());
    close_source();
}

void memory_set_unreliable(bool unreliable)
{
    POKE(is_unreliable, unreliable);
}

uint64_t memory_refusals(void)
{
    return PEEK(refusals);
}

size_t memory_allocated(void)
{
    return PEEK(allocated);
}

size_t memory_resident(void)
{
    char line[128], *second;
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fgets(line, sizeof line, file), "cannot read /proc/self/statm");
    fclose(file);
    strtoul(line, &second, 10);
    return strtoul(second, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}
