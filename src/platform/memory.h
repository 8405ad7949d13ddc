/* The system's allocator. Everything else allocates from an ag_heap, which may lead here. */
#ifndef AG_PLATFORM_MEMORY_H
#define AG_PLATFORM_MEMORY_H

#include <stddef.h>

#define AG_CACHE_LINE 64

/* NULL on failure. `alignment` is a power of two. */
void *ag_system_allocate(size_t size, size_t alignment);
void ag_system_free(void *memory);

#endif
