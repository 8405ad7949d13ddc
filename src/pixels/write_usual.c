#include "pixels/write_usual.h"

#include "base/rows.h"
#include "pixels/paint.h"

/* A word holds a whole number of texels of any uncompressed format. */
typedef uint64_t word;

typedef struct row_shape {
    size_t bytes, texel_bytes;
    word gutter_keeps; /* which bits of the image's edge */
} row_shape;

static word bits_that_a_clear_gutter_keeps(const ag_pixel_rules *rules)
{
    ag_paint paint = ag_paint_clear(rules);
    uint8_t bytes[sizeof(word)];
    for (size_t at = 0; at < sizeof bytes; at++)
        bytes[at] = paint.keep[at & (rules->block.bytes - 1)];
    word keep;
    memcpy(&keep, bytes, sizeof keep);
    return keep;
}

/* The `piece` of each of these is that of ag_copy_short_row(), or 0 for a row that is not short. */
static AG_ALWAYS_INLINE size_t word_bytes_for(size_t piece)
{
    return piece && piece < sizeof(word) ? piece : sizeof(word);
}

static AG_ALWAYS_INLINE void copy_masked(uint8_t *to, const uint8_t *from, word keep, size_t bytes)
{
    word texels = 0;
    memcpy(&texels, from, bytes);
    texels &= keep;
    memcpy(to, &texels, bytes);
}

/* Each end of the row is first written one texel further out. That leaves the gutter behind,
 * whatever the size of a texel. */
static AG_ALWAYS_INLINE void write_row(uint8_t *to, const uint8_t *from, row_shape row,
                                       bool all_gutter, size_t piece)
{
    size_t step = word_bytes_for(piece), last = row.bytes - step;
    copy_masked(to, from, row.gutter_keeps, step);
    copy_masked(to + last + 2 * row.texel_bytes, from + last, row.gutter_keeps, step);
    to += row.texel_bytes;
    if (all_gutter && row.gutter_keeps != ~(word)0) {
        for (size_t at = 0; at < last; at += step)
            copy_masked(to + at, from + at, row.gutter_keeps, step);
        copy_masked(to + last, from + last, row.gutter_keeps, step);
    } else if (piece) {
        ag_copy_short_row(to, from, row.bytes, piece);
    } else {
        memcpy(to, from, row.bytes);
    }
}

static AG_ALWAYS_INLINE void write_with_gutter(uint8_t *to, size_t stride, ag_pixel_level image,
                                               row_shape row, size_t piece)
{
    write_row(to, image.pixels, row, true, piece);
    for (size_t y = 0; y < image.height; y++) {
        to += stride;
        if (!piece && row.bytes >= stride / 2)
            ag_prefetch_staging(to, stride);
        write_row(to, image.pixels + (ptrdiff_t)y * image.stride, row, false, piece);
    }
    write_row(to + stride, image.pixels + (ptrdiff_t)(image.height - 1) * image.stride, row, true,
              piece);
}

bool ag_write_if_usual(const ag_upload *upload, ag_rect region, uint8_t *to, size_t stride)
{
    const ag_pixel_rules *rules = upload->rules;
    uint32_t pad = ag_pad_x(rules, upload->gutter);
    if (upload->poison || upload->rotated || rules->cell_width != 1 || pad > 1 ||
        upload->gutter == AG_GUTTER_WRAP)
        return false;
    ag_pixel_level image = upload->levels[0];
    if (region.width != image.width + 2 * pad || region.height != image.height + 2 * pad)
        return false;
    row_shape row = {(size_t)image.width * rules->block.bytes, rules->block.bytes,
                     upload->gutter == AG_GUTTER_CLEAR ? bits_that_a_clear_gutter_keeps(rules)
                                                       : ~(word)0};
    if (row.bytes <= AG_LONGEST_SHORT_ROW && row.bytes >= stride / 2)
        ag_prefetch_staging(to, stride * region.height);
    if (!pad)
        ag_copy_rows(to, stride, image.pixels, image.stride, row.bytes, image.height);
    else if (row.bytes <= AG_LONGEST_SHORT_ROW)
        AG_WITH_PIECE_FOR(row.bytes, write_with_gutter, to, stride, image, row);
    else if (ag_rows_are_streamed(stride, row.bytes))
        return false;
    else
        write_with_gutter(to, stride, image, row, 0);
    return true;
}
