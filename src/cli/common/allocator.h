/* Where the atlas and its pages get memory: a private jemalloc arena, in builds that have one. */
#ifndef AG_CLI_COMMON_ALLOCATOR_H
#define AG_CLI_COMMON_ALLOCATOR_H

#include "cli/common/failure.h"

/* Starts zeroed, and may be closed without having been opened. */
typedef struct program_allocator {
    const ag_allocator *hooks; /* NULL means the C library's */
    struct ag_jemalloc *arena;
} program_allocator;

bool open_allocator(program_allocator *self, failure *why);
void close_allocator(program_allocator *self);

#endif
