/* stb_image_resize does the filtering, a tile at a time. A 2x2 box needs nothing from beyond its
 * tile, and tiles spare it what it handles badly: strides that are negative or over 2 GiB, half
 * floats, and set-up time that is quadratic in the image's side. */
#include "pixels/mips.h"

#include "base/geometry.h"
#include "pixels/half.h"
#include "platform/compiler.h"

enum { TILE = 64, RGBA = 4, ALPHA = 3 };

/* What the resizer allocates. The first tile is the largest, so the rest use its memory again. */
typedef struct workspace {
    ag_heap *heap;
    void *memory;
    size_t size;
} workspace;

static void *workspace_reserve(workspace *work, size_t size)
{
    if (size > work->size) {
        ag_free(work->heap, work->memory, work->size);
        work->memory = ag_alloc(work->heap, size);
        work->size = work->memory ? size : 0;
    }
    return work->memory;
}

#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STBIRDEF AG_MAYBE_UNUSED static
#define STBIR_MALLOC(size, context) workspace_reserve(context, size)
#define STBIR_FREE(memory, context) ((void)(memory), (void)(context))
#define STBIR_ASSERT(condition) ((void)sizeof(condition))
#include <stb_image_resize.h>

typedef struct resizer {
    const ag_pixel_rules *rules;
    bool floats;
    size_t texel_bytes; /* in the tiles */
    uint8_t *input, *output;
    workspace work;
} resizer;

static void read_row(const resizer *self, void *to, const uint8_t *from, uint32_t texels)
{
    if (!self->floats) {
        memcpy(to, from, texels * self->texel_bytes);
        return;
    }
    float *channels = to;
    for (size_t i = 0; i < (size_t)texels * RGBA; i++) {
        uint16_t half;
        memcpy(&half, from + i * sizeof half, sizeof half);
        channels[i] = ag_half_to_float(half);
        /* Transparent texels keep their colour, or filtering would darken what borders on them.
         * The resizer does this by itself only for integers. */
        if (i % RGBA == ALPHA)
            channels[i] += STBIR_ALPHA_EPSILON;
    }
}

static void write_row(const resizer *self, uint8_t *to, const void *from, uint32_t texels)
{
    if (!self->floats) {
        memcpy(to, from, texels * self->texel_bytes);
        return;
    }
    for (size_t i = 0; i < (size_t)texels * RGBA; i++) {
        uint16_t half = ag_half_from_float(((const float *)from)[i]);
        memcpy(to + i * sizeof half, &half, sizeof half);
    }
}

static bool halve_tile(resizer *self, const ag_pixel_level *tile, uint8_t *to, size_t to_stride)
{
    uint32_t width = ag_divide_up(tile->width, 2), height = ag_divide_up(tile->height, 2);
    for (uint32_t y = 0; y < tile->height; y++)
        read_row(self, self->input + self->texel_bytes * tile->width * y,
                 tile->pixels + (ptrdiff_t)y * tile->stride, tile->width);

    int channels = self->floats ? RGBA : (int)self->texel_bytes;
    if (!stbir_resize_subpixel(
            self->input, (int)tile->width, (int)tile->height, 0, self->output, (int)width,
            (int)height, 0, self->floats ? STBIR_TYPE_FLOAT : STBIR_TYPE_UINT8, channels,
            channels == RGBA ? ALPHA : STBIR_ALPHA_CHANNEL_NONE,
            self->rules->premultiplied ? STBIR_FLAG_ALPHA_PREMULTIPLIED : 0, STBIR_EDGE_CLAMP,
            STBIR_EDGE_CLAMP, STBIR_FILTER_BOX, STBIR_FILTER_BOX,
            self->rules->srgb && !self->floats ? STBIR_COLORSPACE_SRGB : STBIR_COLORSPACE_LINEAR,
            &self->work, 0.5f, 0.5f, 0, 0))
        return false;

    for (uint32_t y = 0; y < height; y++)
        write_row(self, to + y * to_stride, self->output + self->texel_bytes * width * y, width);
    return true;
}

bool ag_mips_halve(ag_heap *heap, const ag_pixel_rules *rules, const ag_pixel_level *from,
                   uint8_t *to)
{
    size_t bytes = rules->block.bytes, to_stride = ag_divide_up(from->width, 2) * bytes;
    resizer self = {
        .rules = rules, .floats = rules->format == AG_FORMAT_RGBA16F, .work.heap = heap};
    self.texel_bytes = self.floats ? RGBA * sizeof(float) : bytes;
    size_t input_bytes = self.texel_bytes * ag_round_up(AG_MIN(from->width, TILE), 2) *
                         ag_round_up(AG_MIN(from->height, TILE), 2);
    size_t tile_bytes = input_bytes + input_bytes / 4;
    self.input = ag_alloc(heap, tile_bytes);
    if (!self.input)
        return false;
    self.output = self.input + input_bytes;

    bool ok = true;
    for (uint32_t y = 0; ok && y < from->height; y += TILE) {
        for (uint32_t x = 0; ok && x < from->width; x += TILE) {
            ag_pixel_level tile = {from->pixels + (ptrdiff_t)y * from->stride + x * bytes,
                                   from->stride, AG_MIN(from->width - x, TILE),
                                   AG_MIN(from->height - y, TILE)};
            ok = halve_tile(&self, &tile, to + y / 2 * to_stride + x / 2 * bytes, to_stride);
        }
    }
    ag_free(heap, self.work.memory, self.work.size);
    ag_free(heap, self.input, tile_bytes);
    return ok;
}
