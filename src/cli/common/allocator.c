#include "cli/common/allocator.h"

#ifdef WITH_JEMALLOC

#include "atlasgate/jemalloc.h"

bool open_allocator(program_allocator *self, failure *why)
{
    if (!succeeded("create a jemalloc arena", ag_jemalloc_create(&self->arena), why))
        return false;
    self->hooks = ag_jemalloc_allocator(self->arena);
    return true;
}

void close_allocator(program_allocator *self)
{
    ag_jemalloc_destroy(self->arena);
}

#else

bool open_allocator(program_allocator *self, failure *why)
{
    (void)why;
    self->hooks = NULL;
    return true;
}

void close_allocator(program_allocator *self)
{
    (void)self;
}

#endif
