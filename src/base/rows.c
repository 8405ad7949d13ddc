#include "base/rows.h"

static AG_ALWAYS_INLINE void copy_short_rows(uint8_t *to, size_t to_stride, const uint8_t *from,
                                             ptrdiff_t from_stride, size_t bytes, size_t rows,
                                             size_t piece)
{
    for (size_t y = 0; y < rows; y++)
        ag_copy_short_row(to + y * to_stride, from + (ptrdiff_t)y * from_stride, bytes, piece);
}

void ag_copy_rows(uint8_t *to, size_t to_stride, const uint8_t *from, ptrdiff_t from_stride,
                  size_t bytes, size_t rows)
{
    if (bytes <= AG_LONGEST_SHORT_ROW) {
        AG_WITH_PIECE_FOR(bytes, copy_short_rows, to, to_stride, from, from_stride, bytes, rows);
        return;
    }
    for (size_t y = 0; y < rows; y++) {
        const uint8_t *row = from + (ptrdiff_t)y * from_stride;
        ag_prefetch_later_row(to + y * to_stride, to_stride, bytes, rows - y);
        if (from_stride > (ptrdiff_t)bytes)
            ag_prefetch_later_row(row, (size_t)from_stride, bytes, rows - y);
        memcpy(to + y * to_stride, row, bytes);
    }
}
