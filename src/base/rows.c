#include "base/rows.h"

#include "platform/streaming.h"

static AG_ALWAYS_INLINE void copy_short_rows(uint8_t *to, size_t to_stride, const uint8_t *from,
                                             ptrdiff_t from_stride, size_t bytes, size_t rows,
                                             size_t piece)
{
    for (size_t y = 0; y < rows; y++)
        ag_copy_short_row(to + y * to_stride, from + (ptrdiff_t)y * from_stride, bytes, piece);
}

/* The hardware cannot see a page's rows coming, so each fetches what a later one will need: its
 * source, and the lines that it shares with its neighbours. */
static void stream_row(uint8_t *to, const uint8_t *from, size_t bytes, const uint8_t *later_to,
                       const uint8_t *later_from)
{
    size_t at = -(uintptr_t)to % AG_CACHE_LINE;
    if (at) {
        AG_PREFETCH(later_to);
        AG_PREFETCH(later_from);
        memcpy(to, from, at);
    }
    for (; at + AG_CACHE_LINE <= bytes; at += AG_CACHE_LINE) {
        AG_PREFETCH(later_from + at);
        ag_stream_line(to + at, from + at);
    }
    if (at < bytes) {
        AG_PREFETCH(later_to + at);
        AG_PREFETCH(later_from + bytes - 1);
        memcpy(to + at, from + at, bytes - at);
    }
}

static void stream_rows(uint8_t *to, size_t to_stride, const uint8_t *from, ptrdiff_t from_stride,
                        size_t bytes, size_t rows)
{
    size_t lead = AG_BYTES_AHEAD / 2 / bytes + 1;
    for (size_t y = 0; y < rows; y++) {
        size_t later = y + lead < rows ? y + lead : y;
        stream_row(to + y * to_stride, from + (ptrdiff_t)y * from_stride, bytes,
                   to + later * to_stride, from + (ptrdiff_t)later * from_stride);
    }
    ag_finish_streaming();
}

void ag_copy_rows(uint8_t *to, size_t to_stride, const uint8_t *from, ptrdiff_t from_stride,
                  size_t bytes, size_t rows)
{
    if (bytes <= AG_LONGEST_SHORT_ROW)
        AG_WITH_PIECE_FOR(bytes, copy_short_rows, to, to_stride, from, from_stride, bytes, rows);
    else if (ag_rows_are_streamed(to_stride, bytes))
        stream_rows(to, to_stride, from, from_stride, bytes, rows);
    else
        for (size_t y = 0; y < rows; y++)
            memcpy(to + y * to_stride, from + (ptrdiff_t)y * from_stride, bytes);
}
