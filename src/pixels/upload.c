/* Taking a caller's pixels: checking them, and keeping every level until it is written. */
#include "base/geometry.h"
#include "base/rows.h"
#include "pixels/convert.h"
#include "pixels/mips.h"
#include "pixels/pixels.h"
#include "platform/compiler.h"

#include <stdalign.h>
#include <string.h>

static size_t row_bytes(const ag_pixel_rules *rules, const ag_pixel_level *level)
{
    return (size_t)ag_divide_up(level->width, rules->block.width) * rules->block.bytes;
}

static size_t given_row_bytes(const ag_pixel_rules *rules, const ag_sprite_desc *desc,
                              const ag_pixel_level *level)
{
    return desc->flags & AG_SPRITE_RGB8 ? (size_t)level->width * AG_RGB8_BYTES
                                        : row_bytes(rules, level);
}

static uint32_t row_count(const ag_pixel_rules *rules, const ag_pixel_level *level)
{
    return ag_divide_up(level->height, rules->block.height);
}

static uint32_t given_levels(const ag_pixel_rules *rules, const ag_sprite_desc *desc)
{
    return desc->mips ? rules->levels : 1;
}

static AG_ALWAYS_INLINE ag_pixel_level given_level(const ag_pixel_rules *rules,
                                                   const ag_sprite_desc *desc, uint32_t index)
{
    ag_mip mip = index ? desc->mips[index - 1] : (ag_mip){desc->pixels, desc->stride};
    ag_pixel_level level = {mip.pixels, mip.stride, AG_MAX(desc->width >> index, 1),
                            AG_MAX(desc->height >> index, 1)};
    if (!level.stride)
        level.stride = (ptrdiff_t)given_row_bytes(rules, desc, &level);
    return level;
}

/* It rounds up, and so covers all that the sprite's UVs do without being stretched. */
static ag_pixel_level generated_level(const ag_sprite_desc *desc, uint32_t index)
{
    return (ag_pixel_level){.width = ag_divide_up(desc->width, 1u << index),
                            .height = ag_divide_up(desc->height, 1u << index)};
}

static bool has_rgba_bytes(const ag_pixel_rules *rules)
{
    return rules->format == AG_FORMAT_RGBA8 || rules->format == AG_FORMAT_BGRA8;
}

static bool has_plain_alpha(const ag_pixel_rules *rules)
{
    return has_rgba_bytes(rules) || rules->format == AG_FORMAT_RGBA16F;
}

static AG_NOINLINE const char *problem_with_flags(const ag_pixel_rules *rules, uint32_t flags)
{
    if (ag_count_bits(flags & AG_GUTTER_FLAGS) > 1)
        return "more than one of AG_SPRITE_CLEAR_GUTTER, AG_SPRITE_WRAP_GUTTER and "
               "AG_SPRITE_NO_GUTTER is set";
    if (flags & AG_SPRITE_WRAP_GUTTER && !rules->pad_x)
        return "AG_SPRITE_WRAP_GUTTER is set in an atlas with AG_ATLAS_NO_GUTTER";
    if (flags & AG_SPRITE_RGB8 && !has_rgba_bytes(rules))
        return "AG_SPRITE_RGB8 needs an atlas of RGBA8 or BGRA8";
    if (flags & AG_SPRITE_ALPHA_IS_DATA && flags & AG_SPRITE_STRAIGHT_ALPHA)
        return "AG_SPRITE_STRAIGHT_ALPHA is set along with AG_SPRITE_ALPHA_IS_DATA";
    if (flags & AG_SPRITE_ALPHA_IS_DATA && flags & AG_SPRITE_SPREAD_COLOUR)
        return "AG_SPRITE_SPREAD_COLOUR is set along with AG_SPRITE_ALPHA_IS_DATA";
    if (flags & AG_SPRITE_STRAIGHT_ALPHA && rules->premultiplied && rules->block.width > 1)
        return "AG_SPRITE_STRAIGHT_ALPHA is set, but a block format cannot be premultiplied";
    if (flags & AG_SPRITE_SPREAD_COLOUR && rules->premultiplied)
        return "AG_SPRITE_SPREAD_COLOUR is set in an atlas with AG_ATLAS_PREMULTIPLIED";
    if (flags & AG_SPRITE_SPREAD_COLOUR && !has_plain_alpha(rules))
        return "AG_SPRITE_SPREAD_COLOUR needs an atlas of RGBA8, BGRA8 or RGBA16F";
    return NULL;
}

const char *ag_upload_problem(const ag_pixel_rules *rules, const ag_sprite_desc *desc)
{
    /* A clear gutter by itself is always right, and common. */
    if (desc->flags & AG_PIXEL_FLAGS & ~AG_SPRITE_CLEAR_GUTTER) {
        const char *problem = problem_with_flags(rules, desc->flags);
        if (problem)
            return problem;
    }
    if (!desc->width || !desc->height)
        return NULL;
    if (given_levels(rules, desc) < rules->levels && !ag_mips_can_generate(rules))
        return "mips is NULL, but the levels of a block format cannot be generated";
    for (uint32_t index = 0; index < given_levels(rules, desc); index++) {
        ag_pixel_level level = given_level(rules, desc, index);
        size_t step = level.stride < 0 ? -(size_t)level.stride : (size_t)level.stride;
        size_t extent;
        if (!level.pixels)
            return index ? "a mip's pixels is NULL" : "pixels is NULL";
        if (step < given_row_bytes(rules, desc, &level))
            return index ? "a mip's stride is less than the bytes of a row"
                         : "stride is less than the bytes of a row";
        if (ag_multiply_overflows(step, row_count(rules, &level), &extent) || extent > PTRDIFF_MAX)
            return index ? "a mip's stride is too large for any memory"
                         : "stride is too large for any memory";
    }
    return NULL;
}

static void copy_level(const ag_pixel_rules *rules, const ag_pixel_level *level, uint8_t *to)
{
    size_t bytes = row_bytes(rules, level);
    uint32_t rows = row_count(rules, level);
    if (level->stride == (ptrdiff_t)bytes)
        memcpy(to, level->pixels, bytes * rows);
    else
        ag_copy_rows(to, bytes, level->pixels, level->stride, bytes, rows);
}

static bool premultiplies(const ag_pixel_rules *rules, uint32_t flags)
{
    return flags & AG_SPRITE_STRAIGHT_ALPHA && rules->premultiplied && has_plain_alpha(rules);
}

static void take_level(const ag_pixel_rules *rules, uint32_t flags, const ag_pixel_level *level,
                       uint8_t *to)
{
    if (flags & AG_SPRITE_RGB8)
        ag_copy_from_rgb8(rules, level, to);
    else if (premultiplies(rules, flags))
        ag_copy_premultiplied(rules, level, to);
    else
        copy_level(rules, level, to);
}

static AG_ALWAYS_INLINE ag_pixel_level level_of(const ag_pixel_rules *rules,
                                                const ag_sprite_desc *desc, uint32_t index)
{
    return index < given_levels(rules, desc) ? given_level(rules, desc, index)
                                             : generated_level(desc, index);
}

static uint32_t borrowed_levels(const ag_pixel_rules *rules, const ag_sprite_desc *desc)
{
    uint32_t flags = desc->flags;
    if (!(flags & AG_SPRITE_BORROW_PIXELS) || flags & (AG_SPRITE_RGB8 | AG_SPRITE_SPREAD_COLOUR) ||
        premultiplies(rules, flags))
        return 0;
    return given_levels(rules, desc);
}

uint64_t ag_upload_storage_bytes(const ag_pixel_rules *rules, const ag_sprite_desc *desc)
{
    if (!desc->width || !desc->height)
        return 0;
    uint64_t bytes = rules->levels * sizeof(ag_pixel_level);
    for (uint32_t i = borrowed_levels(rules, desc); i < rules->levels; i++) {
        ag_pixel_level level = level_of(rules, desc, i);
        bytes += (uint64_t)row_bytes(rules, &level) * row_count(rules, &level);
    }
    return (bytes + alignof(ag_pixel_level) - 1) / alignof(ag_pixel_level) *
           alignof(ag_pixel_level);
}

void ag_upload_init(ag_upload *upload, void *storage, const ag_pixel_rules *rules,
                    const ag_sprite_desc *desc)
{
    *upload = (ag_upload){.rules = rules,
                          .width = desc->width,
                          .height = desc->height,
                          .gutter = ag_gutter_of(desc->flags)};
    if (!desc->width || !desc->height)
        return;
    upload->levels = storage;
    uint8_t *texels = (uint8_t *)(upload->levels + rules->levels);
    for (uint32_t i = 0; i < rules->levels; i++) {
        ag_pixel_level *level = &upload->levels[i];
        *level = level_of(rules, desc, i);
        if (i < borrowed_levels(rules, desc))
            continue;
        if (i < given_levels(rules, desc))
            take_level(rules, desc->flags, level, texels);
        else
            ag_mips_halve(rules, !rules->premultiplied && !(desc->flags & AG_SPRITE_ALPHA_IS_DATA),
                          level - 1, texels);
        if (desc->flags & AG_SPRITE_SPREAD_COLOUR)
            ag_spread_colour(rules, texels, level->width, level->height,
                             upload->gutter == AG_GUTTER_WRAP);
        level->pixels = texels;
        level->stride = (ptrdiff_t)row_bytes(rules, level);
        texels += row_bytes(rules, level) * row_count(rules, level);
    }
}
