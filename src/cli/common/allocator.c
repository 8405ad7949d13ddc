#include "cli/common/allocator.h"

#include "cli/common/console.h"

#ifdef WITH_JEMALLOC

#include "atlasgate/jemalloc.h"

/* Read by jemalloc. It would give each new thread a default arena and a cache, which go unused
 * here, and version 5.3 crashes if there is no memory for those. */
const char *malloc_conf = "narenas:1,tcache:false";

static bool open_source(program_allocator *self, failure *why)
{
    if (!succeeded("create a jemalloc arena", ag_jemalloc_create(&self->arena), why))
        return false;
    self->source = ag_jemalloc_allocator(self->arena);
    return true;
}

void close_allocator(program_allocator *self)
{
    ag_jemalloc_destroy(self->arena);
}

#else

#include "platform/memory.h"

static void *allocate_from_libc(void *user, size_t size, size_t alignment)
{
    (void)user;
    return ag_system_allocate(size, alignment);
}

static void release_to_libc(void *user, void *memory, size_t size)
{
    (void)user;
    (void)size;
    ag_system_free(memory);
}

static bool open_source(program_allocator *self, failure *why)
{
    (void)why;
    static const ag_allocator libc = {NULL, allocate_from_libc, release_to_libc};
    self->source = &libc;
    return true;
}

void close_allocator(program_allocator *self)
{
    (void)self;
}

#endif

static void *allocate(void *user, size_t size, size_t alignment)
{
    program_allocator *self = user;
    void *memory = self->source->allocate(self->source->user, size, alignment);
    if (!memory)
        atomic_store(&self->refused_bytes, size);
    return memory;
}

static void release(void *user, void *memory, size_t size)
{
    const program_allocator *self = user;
    self->source->release(self->source->user, memory, size);
}

static void pass_on(void *user, ag_log_level level, const char *message)
{
    const program_allocator *self = user;
    if (level != AG_LOG_WARNING || !atomic_load(&self->refused_bytes))
        complain("%s", message);
}

bool open_allocator(program_allocator *self, failure *why)
{
    self->hooks = (ag_allocator){self, allocate, release};
    self->logger = (ag_logger){self, pass_on};
    return open_source(self, why);
}

void explain_by_memory(const program_allocator *self, const char *advice, failure *why)
{
    size_t bytes = atomic_load(&self->refused_bytes);
    if (bytes)
        describe_failure(why, "out of memory: the atlas was refused %zu bytes; %s", bytes, advice);
}
