#include "support/counting_allocator.h"

#include "platform/memory.h"
#include "support/rng.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every access is relaxed: an ordering here would hide the library's races. */
#define LOAD(counter) atomic_load_explicit(&(counter), memory_order_relaxed)
#define STORE(counter, value) atomic_store_explicit(&(counter), value, memory_order_relaxed)
#define ADD(counter, value) (atomic_fetch_add_explicit(&(counter), value, memory_order_relaxed))
#define SUBTRACT(counter, value) atomic_fetch_sub_explicit(&(counter), value, memory_order_relaxed)

enum { MAX_ALIGNMENT = 64, FRESH_JUNK = 0xa5, RELEASED_JUNK = 0xdd };

/* Lies just before each block. */
typedef struct header {
    size_t size;
    size_t offset; /* of the block, from the start of what the C library gave */
} header;

/* A call that the compiler cannot drop as a dead store before free(). */
static void *(*const volatile fill)(void *, int, size_t) = memset;

static void raise_peak(counting_allocator *allocator, size_t bytes)
{
    size_t peak = LOAD(allocator->peak_bytes);
    while (peak < bytes &&
           !atomic_compare_exchange_weak_explicit(&allocator->peak_bytes, &peak, bytes,
                                                  memory_order_relaxed, memory_order_relaxed))
        continue;
}

static bool refuses(counting_allocator *allocator)
{
    size_t attempt = ADD(allocator->attempts, 1) + 1;
    unsigned one_in = LOAD(allocator->fail_one_in);
    return (attempt >= LOAD(allocator->fail_first) && attempt <= LOAD(allocator->fail_last)) ||
           (one_in && rng_mix(attempt) % one_in == 0);
}

static void *take_from(const ag_allocator *source, size_t size)
{
    if (source)
        return source->allocate(source->user, size, MAX_ALIGNMENT);
    return ag_system_allocate(size, MAX_ALIGNMENT);
}

static void *allocate(void *user, size_t size, size_t alignment)
{
    counting_allocator *allocator = user;
    if (!size || !alignment || alignment > MAX_ALIGNMENT || (alignment & (alignment - 1))) {
        ADD(allocator->misuses, 1);
        return NULL;
    }
    /* No better aligned than was asked for, so that code which assumes more is found out. */
    size_t offset = MAX_ALIGNMENT + (alignment < sizeof(header) ? sizeof(header) : alignment);
    void *start = refuses(allocator) || size > SIZE_MAX - offset
                      ? NULL
                      : take_from(allocator->source, offset + size);
    if (!start) {
        ADD(allocator->failures, 1);
        return NULL;
    }
    header *block = (header *)((char *)start + offset);
    block[-1] = (header){size, offset};
    ADD(allocator->live_blocks, 1);
    raise_peak(allocator, ADD(allocator->live_bytes, size) + size);
    return memset(block, FRESH_JUNK, size);
}

static void release(void *user, void *memory, size_t size)
{
    counting_allocator *allocator = user;
    if (!memory) {
        ADD(allocator->misuses, 1);
        return;
    }
    header before = ((header *)memory)[-1];
    if (before.size != size)
        ADD(allocator->misuses, 1);
    SUBTRACT(allocator->live_blocks, 1);
    SUBTRACT(allocator->live_bytes, before.size);
    fill(memory, RELEASED_JUNK, before.size);
    char *start = (char *)memory - before.offset;
    if (allocator->source)
        allocator->source->release(allocator->source->user, start, before.offset + before.size);
    else
        ag_system_free(start);
}

void counting_allocator_init(counting_allocator *allocator)
{
    *allocator = (counting_allocator){.hooks = {allocator, allocate, release}};
}

void counting_allocator_fail_nth(counting_allocator *allocator, size_t nth)
{
    size_t attempt = LOAD(allocator->attempts) + nth;
    STORE(allocator->fail_last, 0);
    STORE(allocator->fail_first, attempt);
    STORE(allocator->fail_last, attempt);
}

void counting_allocator_fail_from(counting_allocator *allocator, size_t nth)
{
    counting_allocator_fail_nth(allocator, nth);
    STORE(allocator->fail_last, SIZE_MAX);
}

bool counting_allocator_stop_failing(counting_allocator *allocator)
{
    bool reached =
        LOAD(allocator->fail_last) && LOAD(allocator->attempts) >= LOAD(allocator->fail_first);
    STORE(allocator->fail_last, 0);
    return reached;
}

bool counting_allocator_is_clean(const counting_allocator *allocator)
{
    size_t blocks = LOAD(allocator->live_blocks), misuses = LOAD(allocator->misuses);
    if (blocks || misuses)
        fprintf(stderr, "allocator: %zu bytes leaked in %zu blocks; %zu misuses\n",
                LOAD(allocator->live_bytes), blocks, misuses);
    return !blocks && !misuses;
}
