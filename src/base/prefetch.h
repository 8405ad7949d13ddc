/* Asking early for rows of texels. They lie too far apart for the hardware to see them coming,
 * and without this a copy to or from a page waits for memory at the start of each row. */
#ifndef AG_BASE_PREFETCH_H
#define AG_BASE_PREFETCH_H

#include "base/heap.h"
#include "platform/compiler.h"

/* Shorter rows are so few instructions that the processor runs ahead by itself. */
enum { AG_SHORTEST_PREFETCHED_ROW = 4 * AG_CACHE_LINE, AG_ROWS_AHEAD = 4 };

/* `row` is about to be copied, and `rows_left` includes it. Always inlined, since gcc drops a call
 * to a function that only prefetches. */
static AG_ALWAYS_INLINE void ag_prefetch_later_row(const uint8_t *row, size_t stride, size_t bytes,
                                                   size_t rows_left)
{
    if (bytes < AG_SHORTEST_PREFETCHED_ROW || rows_left <= AG_ROWS_AHEAD)
        return;
    for (size_t at = 0; at < bytes; at += AG_CACHE_LINE)
        AG_PREFETCH(row + AG_ROWS_AHEAD * stride + at);
}

#endif
