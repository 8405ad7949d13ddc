/* Copying rows of texels, which are too short or too far apart for a plain loop of memcpy(). */
#ifndef AG_BASE_ROWS_H
#define AG_BASE_ROWS_H

#include "platform/compiler.h"
#include "platform/memory.h"

#include <string.h>

enum { AG_SHORTEST_STREAMED_ROW = 4 * AG_CACHE_LINE, AG_BYTES_AHEAD = 4096 };

/* Whether the destination is a page, with more between its rows than any staging memory's padding.
 * That is seldom in a cache, so ag_copy_rows() writes around the caches. */
static inline bool ag_rows_are_streamed(size_t stride, size_t bytes)
{
    return bytes >= AG_SHORTEST_STREAMED_ROW && stride >= bytes + AG_SHORTEST_STREAMED_ROW;
}

/* Staging memory is cold, and is filled from one end to the other. This fetches what will be
 * written a little after these bytes, which may be another sprite's or nobody's. Always inlined,
 * since gcc drops a call to a function that only prefetches. */
static AG_ALWAYS_INLINE void ag_prefetch_staging(const uint8_t *to, size_t bytes)
{
    for (size_t at = 0; at < bytes && at < AG_BYTES_AHEAD; at += AG_CACHE_LINE)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave its object. */
        AG_PREFETCH((const void *)((uintptr_t)to + AG_BYTES_AHEAD + at));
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
