/* Memory for tests, which have no better answer to running out than to stop. */
#ifndef AG_TESTS_SUPPORT_MUST_ALLOCATE_H
#define AG_TESTS_SUPPORT_MUST_ALLOCATE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Zeroed, and never NULL; free() it. */
static inline void *must_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory) {
        fputs("the test ran out of memory\n", stderr);
        abort();
    }
    return memory;
}

/* An array of `had` items, or NULL, with zeros added to make `count`. */
static inline void *must_grow(void *items, size_t had, size_t count, size_t size)
{
    if (items && count <= had)
        return items;
    void *larger = must_allocate(count, size);
    if (items)
        memcpy(larger, items, had * size);
    free(items);
    return larger;
}

#endif
