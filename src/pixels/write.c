/* Writing one level of a region: the image, turned if need be, and the gutter around it.
 * The destination may be write-combined memory, so gutters are made from the source too. */
#include "base/geometry.h"
#include "base/rows.h"
#include "pixels/paint.h"
#include "pixels/pixels.h"
#include "pixels/write_usual.h"
#include "platform/compiler.h"

#include <string.h>

/* These are compiled once for each size of block, which makes a block's copy one instruction. */
#define FOR_EACH_SIZE static AG_ALWAYS_INLINE

enum { TURN_TILE = 32 }; /* blocks a side, so that the rows it reads stay in the cache */

/* All in blocks, and as it will lie on the page. */
typedef struct region_job {
    uint8_t *destination;
    size_t stride;
    size_t left, width, right; /* gutter, image, gutter */
    size_t top, height, bottom;
    const uint8_t *source;  /* of the image's top left block */
    ptrdiff_t across, down; /* bytes in the source from a block to its neighbours on the page */
    bool turned, clear, wraps;
    ag_paint paint; /* if `clear` */
} region_job;

/* Writes `count` blocks of gutter, from blocks of the image that are `step` bytes apart. */
FOR_EACH_SIZE void write_gutter(const region_job *job, uint8_t *to, const uint8_t *from,
                                ptrdiff_t step, size_t count, size_t bytes)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t block[2] = {0}, keep[2] = {0}, set[2] = {0};
        memcpy(block, from + (ptrdiff_t)i * step, bytes);
        if (job->clear) {
            memcpy(keep, job->paint.keep, bytes);
            memcpy(set, job->paint.set, bytes);
            block[0] = (block[0] & keep[0]) | set[0];
            block[1] = (block[1] & keep[1]) | set[1];
        }
        memcpy(to + i * bytes, block, bytes);
    }
}

/* What a row has between its side gutters. */
typedef enum row_middle { GUTTER, IMAGE, WRITTEN_APART } row_middle;

FOR_EACH_SIZE void write_row(const region_job *job, uint8_t *to, const uint8_t *from,
                             row_middle middle, size_t bytes)
{
    write_gutter(job, to, from, 0, job->left, bytes);
    to += job->left * bytes;
    if (middle == IMAGE || (middle == GUTTER && !job->turned && !job->clear))
        memcpy(to, from, job->width * bytes);
    else if (middle == GUTTER)
        write_gutter(job, to, from, job->across, job->width, bytes);
    write_gutter(job, to + job->width * bytes, from + (ptrdiff_t)(job->width - 1) * job->across, 0,
                 job->right, bytes);
}

FOR_EACH_SIZE void write_turned_image(const region_job *job, size_t bytes)
{
    uint8_t *image = job->destination + job->top * job->stride + job->left * bytes;
    for (size_t top = 0; top < job->height; top += TURN_TILE) {
        for (size_t left = 0; left < job->width; left += TURN_TILE) {
            size_t right = AG_MIN(left + TURN_TILE, job->width);
            for (size_t y = top; y < AG_MIN(top + TURN_TILE, job->height); y++)
                for (size_t x = left; x < right; x++)
                    memcpy(image + y * job->stride + x * bytes,
                           job->source + (ptrdiff_t)y * job->down + (ptrdiff_t)x * job->across,
                           bytes);
        }
    }
}

/* Writes `count` blocks of a row of the image from its `first` on, and starts again at its end. */
FOR_EACH_SIZE void write_repeating(const region_job *job, uint8_t *to, const uint8_t *row,
                                   size_t first, size_t count, size_t bytes)
{
    for (size_t i = 0, x = first; i < count; i++, x = x + 1 < job->width ? x + 1 : 0)
        memcpy(to + i * bytes, row + (ptrdiff_t)x * job->across, bytes);
}

/* Where in a pattern of this `period` a gutter starts that comes before it. */
static size_t phase_of(size_t gutter, size_t period)
{
    return (period - gutter % period) % period;
}

FOR_EACH_SIZE void write_wrapping_rows(const region_job *job, size_t bytes)
{
    size_t first_x = phase_of(job->left, job->width), y = phase_of(job->top, job->height);
    for (size_t row = 0; row < job->top + job->height + job->bottom; row++) {
        uint8_t *to = job->destination + row * job->stride;
        const uint8_t *from = job->source + (ptrdiff_t)y * job->down;
        write_repeating(job, to, from, first_x, job->left, bytes);
        to += job->left * bytes;
        if (!job->turned)
            memcpy(to, from, job->width * bytes);
        else if (row < job->top || row >= job->top + job->height)
            write_repeating(job, to, from, 0, job->width, bytes);
        write_repeating(job, to + job->width * bytes, from, 0, job->right, bytes);
        y = y + 1 < job->height ? y + 1 : 0;
    }
}

FOR_EACH_SIZE void write_rows(const region_job *job, size_t bytes)
{
    bool streamed =
        !job->turned && job->height && ag_rows_are_streamed(job->stride, job->width * bytes);
    if (streamed)
        ag_copy_rows(job->destination + job->top * job->stride + job->left * bytes, job->stride,
                     job->source, job->down, job->width * bytes, job->height);
    row_middle middle = streamed || job->turned ? WRITTEN_APART : IMAGE;
    const uint8_t *last_row = job->source + (ptrdiff_t)(job->height - 1) * job->down;
    size_t row = 0;
    for (size_t y = 0; y < job->top; y++)
        write_row(job, job->destination + row++ * job->stride, job->source, GUTTER, bytes);
    for (size_t y = 0; y < job->height; y++) {
        uint8_t *to = job->destination + row++ * job->stride;
        if (job->width * bytes >= job->stride / 2)
            ag_prefetch_staging(to, job->stride);
        write_row(job, to, job->source + (ptrdiff_t)y * job->down, middle, bytes);
    }
    for (size_t y = 0; y < job->bottom; y++)
        write_row(job, job->destination + row++ * job->stride, last_row, GUTTER, bytes);
}

FOR_EACH_SIZE void write_region(const region_job *job, size_t bytes)
{
    if (job->wraps)
        write_wrapping_rows(job, bytes);
    else
        write_rows(job, bytes);
    if (job->turned)
        write_turned_image(job, bytes);
}

static void lay_out_image(region_job *job, const ag_upload *upload, uint32_t level, size_t columns)
{
    const ag_pixel_rules *rules = upload->rules;
    const ag_pixel_level *image = &upload->levels[level];
    size_t pad = (ag_pad_x(rules, upload->gutter) >> level) / rules->block.width;
    job->top = (ag_pad_y(rules, upload->gutter) >> level) / rules->block.height;
    job->turned = upload->rotated;
    if (job->turned) {
        job->width = image->height;
        job->height = image->width;
        job->left = columns - pad - job->width;
        job->source = image->pixels + (ptrdiff_t)(image->height - 1) * image->stride;
        job->across = -image->stride;
        job->down = rules->block.bytes;
    } else {
        job->width = ag_divide_up(image->width, rules->block.width);
        job->height = ag_divide_up(image->height, rules->block.height);
        job->left = pad;
        job->source = image->pixels;
        job->across = rules->block.bytes;
        job->down = image->stride;
    }
    job->wraps = upload->gutter == AG_GUTTER_WRAP;
    job->clear = upload->gutter == AG_GUTTER_CLEAR;
    if (job->clear)
        job->paint = ag_paint_clear(rules);
}

static void run_job(const region_job *job, size_t block_bytes)
{
    switch (block_bytes) {
    case 1:
        write_region(job, 1);
        break;
    case 2:
        write_region(job, 2);
        break;
    case 4:
        write_region(job, 4);
        break;
    case 8:
        write_region(job, 8);
        break;
    default:
        write_region(job, AG_MAX_BLOCK_BYTES);
        break;
    }
}

/* Narrows one axis of a job to `count` blocks from `first` on, and returns the first block of the
 * image that is read. A part that is all gutter has an image of no length. */
static size_t narrow(size_t *before, size_t *image, size_t *after, size_t first, size_t count)
{
    size_t start = AG_MAX(first, *before), end = AG_MIN(first + count, *before + *image);
    size_t skipped = AG_MIN(start - *before, *image - 1);
    *image = start < end ? end - start : 0;
    *before = *image ? start - first : count;
    *after = count - *before - *image;
    return skipped;
}

/* A part of a region that wraps is as wide as that, so it is runs of the image's rows. */
static void write_wrapping_band(const region_job *job, size_t first, size_t rows, size_t bytes)
{
    region_job run = *job;
    run.top = run.bottom = 0;
    size_t y = (phase_of(job->top, job->height) + first) % job->height;
    for (size_t done = 0; done < rows; done += run.height, y = 0) {
        run.destination = job->destination + done * job->stride;
        run.source = job->source + (ptrdiff_t)y * job->down;
        run.height = AG_MIN(job->height - y, rows - done);
        run_job(&run, bytes);
    }
}

static void write_part(region_job job, const ag_op *op, uint32_t level, ag_block block)
{
    size_t left = (op->source.x >> level) / block.width,
           top = (op->source.y >> level) / block.height;
    size_t columns = (op->region.width >> level) / block.width;
    size_t rows = (op->region.height >> level) / block.height;
    if (job.wraps) {
        write_wrapping_band(&job, top, rows, block.bytes);
        return;
    }
    job.source += (ptrdiff_t)narrow(&job.left, &job.width, &job.right, left, columns) * job.across;
    job.source += (ptrdiff_t)narrow(&job.top, &job.height, &job.bottom, top, rows) * job.down;
    run_job(&job, block.bytes);
}

static AG_NOINLINE void write_any(const ag_op *op, uint32_t level, void *destination, size_t stride)
{
    const ag_upload *upload = op->upload;
    ag_block block = upload->rules->block;
    ag_rect whole = op->source.width ? op->source : op->region;
    size_t columns = (whole.width >> level) / block.width;
    size_t rows = (whole.height >> level) / block.height;

    region_job job = {.destination = destination, .stride = stride};
    if (upload->poison) {
        /* An image of one block, whose gutter fills the region. */
        job.source = ag_paint_poison(upload->rules->format);
        job.width = job.height = 1;
    } else {
        lay_out_image(&job, upload, level, columns);
    }
    job.right = columns - job.left - job.width;
    job.bottom = rows - job.top - job.height;

    if (op->source.width)
        write_part(job, op, level, block);
    else
        run_job(&job, block.bytes);
}

void ag_op_write_pixels(const ag_op *op, uint32_t level, void *destination, size_t stride)
{
    const ag_upload *upload = op && op->kind == AG_OP_UPLOAD ? op->upload : NULL;
    if (!upload || !destination || level >= upload->rules->levels)
        return;
    if (op->source.width || !ag_write_if_usual(upload, op->region, destination, stride))
        write_any(op, level, destination, stride);
}
