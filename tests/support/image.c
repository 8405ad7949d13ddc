#include "support/image.h"

#include "support/must_allocate.h"
#include "support/rng.h"

#include <string.h>

/* The top 16 bits of a name whose next 16 are flags. */
enum { NAME_HAS_FLAGS = 0xf1a9 };
enum { CONVERSIONS = AG_SPRITE_RGB8 | AG_SPRITE_STRAIGHT_ALPHA | AG_SPRITE_SPREAD_COLOUR };

/* One level of an image. */
typedef struct pattern {
    uint64_t seed;
    ag_block block;
    uint32_t columns, rows; /* blocks */
    uint32_t flags;
    bool blue_first;
} pattern;

typedef struct owned_image {
    ag_sprite_desc desc;
    ag_mip mips[AG_MAX_LEVELS];
    uint8_t pixels[];
} owned_image;

uint64_t image_name_with_flags(uint32_t identity, uint32_t flags, uint32_t atlas_flags)
{
    flags &= CONVERSIONS | AG_SPRITE_WRAP_GUTTER;
    if (!(atlas_flags & AG_ATLAS_PREMULTIPLIED))
        flags &= ~AG_SPRITE_STRAIGHT_ALPHA;
    return (uint64_t)NAME_HAS_FLAGS << 48 | (uint64_t)flags << 32 | identity;
}

static uint32_t blocks_along(uint32_t texels, uint32_t level, uint32_t block_side)
{
    uint32_t side = texels >> level ? texels >> level : 1;
    return texels ? (side + block_side - 1) / block_side : 0;
}

static pattern pattern_of(ag_format format, uint32_t level, uint32_t width, uint32_t height,
                          uint64_t name)
{
    ag_block block = ag_format_block(format);
    return (pattern){rng_mix(rng_mix(name + 1) + level),
                     block,
                     blocks_along(width, level, block.width),
                     blocks_along(height, level, block.height),
                     name >> 48 == NAME_HAS_FLAGS ? (uint16_t)(name >> 32) : 0,
                     format == AG_FORMAT_BGRA8};
}

/* Opaque but for some texels that have only opaque neighbours, and of one colour if that is to be
 * spread. So what a conversion makes of it is known without arithmetic. */
static uint8_t *write_converted(const pattern *image, uint64_t word, bool may_be_clear,
                                bool as_given, uint8_t *out)
{
    enum { HALF_ONE = 0x3c00, HALF_BELOW_ONE = 0x3bff };
    bool rgb = image->flags & AG_SPRITE_RGB8, spreads = image->flags & AG_SPRITE_SPREAD_COLOUR;
    bool halves = image->block.bytes == 8, clear = !rgb && may_be_clear && word >> 63;
    uint64_t colour = clear && as_given == spreads ? 0 : spreads ? image->seed : word;
    bool swapped = rgb && as_given && image->blue_first;
    for (unsigned channel = 0; channel < (rgb && as_given ? 3 : 4); channel++) {
        uint16_t value = channel < 3
                             ? colour >> 16 * (swapped ? 2 - channel : channel) & HALF_BELOW_ONE
                         : clear  ? 0
                         : halves ? HALF_ONE
                                  : UINT8_MAX;
        if (halves)
            memcpy(out, &value, sizeof value);
        else
            *out = (uint8_t)value;
        out += halves ? sizeof value : 1;
    }
    return out;
}

static uint8_t *write_block(const pattern *image, uint64_t x, uint64_t y, bool as_given,
                            uint8_t *out)
{
    uint64_t word = rng_mix(image->seed + (y << 32 | x));
    if (image->flags & CONVERSIONS && image->block.width == 1 && image->block.bytes >= 4)
        return write_converted(image, word, x & y & 1, as_given, out);
    for (uint32_t i = 0; i < image->block.bytes; i++) {
        if (i == sizeof word)
            word = rng_mix(word);
        *out++ = (uint8_t)(word >> (i % sizeof word * 8));
    }
    return out;
}

void image_write(ag_format format, uint32_t level, uint32_t width, uint32_t height, uint64_t name,
                 void *pixels, size_t stride)
{
    pattern image = pattern_of(format, level, width, height, name);
    for (uint32_t y = 0; y < image.rows; y++) {
        uint8_t *out = (uint8_t *)pixels + y * stride;
        for (uint32_t x = 0; x < image.columns; x++)
            out = write_block(&image, x, y, true, out);
    }
}

ag_sprite_desc *image_create(ag_format format, uint32_t levels, uint32_t width, uint32_t height,
                             uint64_t name)
{
    size_t strides[AG_MAX_LEVELS], starts[AG_MAX_LEVELS + 1] = {0};
    levels = levels ? levels : 1;
    for (uint32_t level = 0; level < levels; level++) {
        pattern image = pattern_of(format, level, width, height, name);
        strides[level] =
            (size_t)image.columns * (image.flags & AG_SPRITE_RGB8 ? 3 : image.block.bytes);
        starts[level + 1] = starts[level] + strides[level] * image.rows;
    }
    owned_image *owned = must_allocate(1, sizeof *owned + starts[levels]);
    for (uint32_t level = 0; level < levels; level++) {
        owned->mips[level] = (ag_mip){owned->pixels + starts[level], (ptrdiff_t)strides[level]};
        image_write(format, level, width, height, name, owned->pixels + starts[level],
                    strides[level]);
    }
    owned->desc = (ag_sprite_desc){.struct_size = sizeof owned->desc,
                                   .width = width,
                                   .height = height,
                                   .pixels = owned->pixels,
                                   .mips = levels > 1 ? &owned->mips[1] : NULL,
                                   .user_data = name};
    return &owned->desc;
}

static owned_image *owner_of(const ag_sprite_desc *desc)
{
    return (owned_image *)((const char *)desc->pixels - offsetof(owned_image, pixels));
}

ag_mip image_level(const ag_sprite_desc *desc, uint32_t level)
{
    return owner_of(desc)->mips[level];
}

void image_use_as_texture(ag_sprite_desc *desc)
{
    desc->texture = (uintptr_t)owner_of(desc)->mips;
    desc->pixels = desc->mips = NULL;
}

void image_use_as_patch(ag_sprite_desc *desc, ag_format format, uint32_t levels, ag_rect rect)
{
    ag_block block = ag_format_block(format);
    size_t bytes = desc->flags & AG_SPRITE_RGB8 ? 3 : block.bytes;
    ag_mip *mips = owner_of(desc)->mips;
    for (uint32_t level = 0; level < levels; level++)
        mips[level].pixels = (const uint8_t *)mips[level].pixels +
                             (rect.y >> level) / block.height * mips[level].stride +
                             (rect.x >> level) / block.width * bytes;
    desc->flags |= AG_SPRITE_PATCH;
    desc->pixels = mips->pixels;
    desc->stride = mips->stride;
    desc->patch_x = rect.x;
    desc->patch_y = rect.y;
    desc->width = rect.width;
    desc->height = rect.height;
}

/* With given mips, a last cell that is not whole goes with the one before. */
static void random_stretch(rng *random, uint32_t side, uint32_t cell, bool given, uint32_t *start,
                           uint32_t *length)
{
    uint32_t cells = given && side >= cell ? side / cell : (side + cell - 1) / cell;
    uint32_t first = rng_chance(random, 25) ? 0 : rng_below(random, cells);
    uint32_t end = rng_chance(random, 25) ? cells : rng_between(random, first + 1, cells);
    *start = first * cell;
    *length = (end == cells ? side : end * cell) - *start;
}

ag_rect image_random_patch(rng *random, ag_format format, uint32_t levels,
                           const ag_sprite_desc *desc)
{
    ag_block block = ag_format_block(format);
    ag_rect rect;
    random_stretch(random, desc->width, block.width << (levels - 1), desc->mips, &rect.x,
                   &rect.width);
    random_stretch(random, desc->height, block.height << (levels - 1), desc->mips, &rect.y,
                   &rect.height);
    return rect;
}

void image_free(void *desc)
{
    free(desc);
}

/* Which of `count` rows or columns the gutter shows at `value`. */
static uint64_t shown_at(const pattern *image, int64_t value, uint32_t count)
{
    if (image->flags & AG_SPRITE_WRAP_GUTTER)
        return (uint64_t)(value % count + count) % count;
    return value < 0 ? 0 : value >= count ? count - 1 : (uint64_t)value;
}

/* Checks `region`, or only the image if that is NULL. */
static size_t count_wrong_at(const page_view *page, const ag_location *location,
                             const ag_rect *region, uint32_t level)
{
    ag_rect rect = location->rect;
    bool turned = location->flags & AG_LOCATION_ROTATED;
    pattern image = pattern_of(page->format, level, turned ? rect.height : rect.width,
                               turned ? rect.width : rect.height, location->user_data);
    ag_block block = image.block;
    /* The image's first texel keeps its corner of `rect` at every level. */
    ag_rect placed = {(rect.x >> level) / block.width, (rect.y >> level) / block.height,
                      image.columns, image.rows};
    if (turned)
        placed = (ag_rect){((rect.x + rect.width) >> level) - image.rows, placed.y, image.rows,
                           image.columns};
    ag_rect area = placed;
    if (region)
        area = (ag_rect){(region->x >> level) / block.width, (region->y >> level) / block.height,
                         (region->width >> level) / block.width,
                         (region->height >> level) / block.height};
    if (level >= page->levels)
        return (size_t)area.width * area.height;

    size_t wrong = 0;
    for (int64_t y = area.y; y < area.y + area.height; y++) {
        const uint8_t *row = page->pixels[level] + y * page->strides[level];
        uint64_t down = shown_at(&image, y - placed.y, placed.height);
        for (int64_t x = area.x; x < area.x + area.width; x++) {
            uint64_t across = shown_at(&image, x - placed.x, placed.width);
            uint8_t expected[16];
            write_block(&image, turned ? down : across, turned ? placed.width - 1 - across : down,
                        false, expected);
            wrong += memcmp(row + x * block.bytes, expected, block.bytes) != 0;
        }
    }
    return wrong;
}

static size_t count_wrong(const page_view *page, const ag_location *location, const ag_rect *region)
{
    size_t wrong = 0;
    if (location->rect.width && location->rect.height)
        for (uint32_t level = 0; level == 0 || level < location->levels; level++)
            wrong += count_wrong_at(page, location, region, level);
    return wrong;
}

size_t image_count_wrong(const page_view *page, const ag_location *location)
{
    return count_wrong(page, location, NULL);
}

size_t image_count_wrong_in_region(const page_view *page, const ag_sprite_info *info)
{
    return count_wrong(page, &info->location, &info->region);
}
