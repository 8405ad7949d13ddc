#include "common/picture.h"

#include "common/run.h"

#include <inttypes.h>

#define ALPHA 0xff000000u /* of RGBA8, on a little-endian machine */

_Static_assert(sizeof(picture) == sizeof(uint64_t), "a picture is its sprite's user data");

uint64_t picture_bits(picture image)
{
    uint64_t bits;
    memcpy(&bits, &image, sizeof bits);
    return bits;
}

picture picture_of(uint64_t bits)
{
    picture image;
    memcpy(&image, &bits, sizeof image);
    return image;
}

/* A level's texel is base + x * step_x + y * step_y, made opaque. */
typedef struct pattern {
    uint32_t base, step_x, step_y;
} pattern;

static pattern pattern_of(picture image, uint32_t level)
{
    if (image.flat)
        return (pattern){.base = (uint32_t)rng_mix(picture_bits(image))};
    return (pattern){(uint32_t)rng_mix(rng_mix(picture_bits(image)) + level), 0x9e3779, 0x5bd1e9};
}

static uint32_t texel_at(pattern colours, uint32_t x, uint32_t y)
{
    return (colours.base + x * colours.step_x + y * colours.step_y) | ALPHA;
}

void picture_paint(picture image, uint32_t level, uint32_t *texels, ptrdiff_t stride)
{
    pattern colours = pattern_of(image, level);
    for (uint32_t y = 0; y < (uint32_t)image.height >> level; y++)
        for (uint32_t x = 0; x < (uint32_t)image.width >> level; x++)
            texels[(ptrdiff_t)y * stride + x] = texel_at(colours, x, y);
}

static ag_rect at_level(ag_rect rect, uint32_t level)
{
    return (ag_rect){rect.x >> level, rect.y >> level, rect.width >> level, rect.height >> level};
}

/* Which of the `length` places from `start` on, counted from there, is shown at `place`. */
static uint32_t shown_at(picture image, uint32_t place, uint32_t start, uint32_t length)
{
    if (image.wraps)
        return (place + length - start % length) % length;
    return place < start ? 0 : place - start < length ? place - start : length - 1;
}

static uint64_t check_level(const ag_sprite_info *info, const page_view *page, uint32_t level,
                            const char *where)
{
    picture image = picture_of(info->location.user_data);
    pattern colours = pattern_of(image, level);
    ag_rect region = at_level(info->region, level), rect = at_level(info->location.rect, level);
    bool rotated = info->location.flags & AG_LOCATION_ROTATED;
    for (uint32_t y = region.y; y < region.y + region.height; y++) {
        const uint32_t *row = (const uint32_t *)(page->pixels[level] + y * page->strides[level]);
        uint32_t v = shown_at(image, y, rect.y, rect.height);
        for (uint32_t x = region.x; x < region.x + region.width; x++) {
            uint32_t u = shown_at(image, x, rect.x, rect.width), found = row[x];
            bool clear = image.clear_gutter && (rect.x + u != x || rect.y + v != y);
            uint32_t wanted =
                rotated ? texel_at(colours, v, rect.width - 1 - u) : texel_at(colours, u, v);
            REQUIRE_THAT(clear ? !(found & ALPHA) : found == wanted,
                         "wrong pixel in %s: sprite %#" PRIx64 ", version %u, page %u, level %u, "
                         "at (%u, %u): %08x instead of %08x",
                         where, info->sprite.bits, image.version, info->location.page_id, level, x,
                         y, found, clear ? 0 : wanted);
        }
    }
    return (uint64_t)region.width * region.height;
}

uint64_t picture_check(const ag_sprite_info *info, const page_view *page, const char *where)
{
    uint64_t texels = 0;
    for (uint32_t level = 0; level < page->levels; level++)
        texels += check_level(info, page, level, where);
    return texels;
}
