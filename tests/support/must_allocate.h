/* Memory for tests, which have no better answer to running out than to stop. */
#ifndef AG_TESTS_SUPPORT_MUST_ALLOCATE_H
#define AG_TESTS_SUPPORT_MUST_ALLOCATE_H

#include <stdio.h>
#include <stdlib.h>

/* Zeroed, and never NULL; free() it. */
static inline void *must_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory) {
        fputs("the test ran out of memory\n", stderr);
        abort();
    }
    return memory;
}

#endif
