/* Where the atlas and its pages get memory: a private jemalloc arena, in builds that have one.
 * It remembers a refusal, since a back end can tell the atlas only that a batch failed, not why. */
#ifndef AG_CLI_COMMON_ALLOCATOR_H
#define AG_CLI_COMMON_ALLOCATOR_H

#include "cli/common/failure.h"

#include <stdatomic.h>

/* Starts zeroed, and may be closed without having been opened. It must not move once open. */
typedef struct program_allocator {
    ag_allocator hooks;
    /* Passes on the library's messages, but for the warnings that follow from a refusal. */
    ag_logger logger;
    const ag_allocator *source;
    struct ag_jemalloc *arena;
    atomic_size_t refused_bytes; /* of the last refusal; 0 if there was none */
} program_allocator;

bool open_allocator(program_allocator *self, failure *why);
void close_allocator(program_allocator *self);

/* If an allocation was refused, makes that the cause of the failure, followed by `advice`. */
void explain_by_memory(const program_allocator *self, const char *advice, failure *why);

#endif
