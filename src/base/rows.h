/* Copying rows of texels, which are too short or too far apart for a plain loop of memcpy(). */
#ifndef AG_BASE_ROWS_H
#define AG_BASE_ROWS_H

#include "platform/compiler.h"
#include "platform/memory.h"

#include <string.h>

/* Shorter rows are so few instructions that the processor runs ahead by itself. */
enum { AG_SHORTEST_PREFETCHED_ROW = 4 * AG_CACHE_LINE, AG_ROWS_AHEAD = 4 };

/* The hardware cannot see a page's rows coming, so without this a copy waits for memory at the
 * start of each. `row` is about to be copied, and `rows_left` includes it. Always inlined, since
 * gcc drops a call to a function that only prefetches. */
static AG_ALWAYS_INLINE void ag_prefetch_later_row(const uint8_t *row, size_t stride, size_t bytes,
                                                   size_t rows_left)
{
    if (bytes < AG_SHORTEST_PREFETCHED_ROW || rows_left <= AG_ROWS_AHEAD)
        return;
    for (size_t at = 0; at < bytes; at += AG_CACHE_LINE)
        AG_PREFETCH(row + AG_ROWS_AHEAD * stride + at);
}

/* A row of `piece` to twice `piece` bytes is two moves that overlap. With a constant `piece` that
 * is cheaper than calling memcpy(), and the choice is made once for all rows of an image. */
static AG_ALWAYS_INLINE void ag_copy_short_row(uint8_t *to, const uint8_t *from, size_t bytes,
                                               size_t piece)
{
    memcpy(to, from, piece);
    memcpy(to + bytes - piece, from + bytes - piece, piece);
}

enum { AG_LONGEST_SHORT_ROW = 128 };

/* Calls `function(..., piece)` with the constant that suits a short row of `bytes`, not 0. */
#define AG_WITH_PIECE_FOR(bytes, function, ...)                                                    \
    ((bytes) > 64    ? function(__VA_ARGS__, 64)                                                   \
     : (bytes) > 32  ? function(__VA_ARGS__, 32)                                                   \
     : (bytes) >= 16 ? function(__VA_ARGS__, 16)                                                   \
     : (bytes) >= 8  ? function(__VA_ARGS__, 8)                                                    \
     : (bytes) >= 4  ? function(__VA_ARGS__, 4)                                                    \
     : (bytes) >= 2  ? function(__VA_ARGS__, 2)                                                    \
                     : function(__VA_ARGS__, 1))

/* The two do not overlap, and `bytes` is not 0. */
void ag_copy_rows(uint8_t *to, size_t to_stride, const uint8_t *from, ptrdiff_t from_stride,
                  size_t bytes, size_t rows);

#endif
