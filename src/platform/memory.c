#include "platform/memory.h"

#include "platform/system.h"

#include <stdalign.h>
#include <stdlib.h>

#if AG_WINDOWS
#include <malloc.h>

void *ag_system_allocate(size_t size, size_t alignment)
{
    return _aligned_malloc(size, alignment);
}

void ag_system_free(void *memory)
{
    _aligned_free(memory);
}
#else
void *ag_system_allocate(size_t size, size_t alignment)
{
    if (alignment <= alignof(max_align_t))
        return malloc(size);
    void *memory = NULL;
    return posix_memalign(&memory, alignment, size) == 0 ? memory : NULL;
}

void ag_system_free(void *memory)
{
    free(memory);
}
#endif
