/* Taking a caller's pixels: checking them, and keeping every level until it is written. */
#include "base/geometry.h"
#include "pixels/mips.h"
#include "pixels/pixels.h"
#include "platform/compiler.h"

#include <stdalign.h>
#include <string.h>

static size_t row_bytes(const ag_pixel_rules *rules, const ag_pixel_level *level)
{
    return (size_t)ag_divide_up(level->width, rules->block.width) * rules->block.bytes;
}

static uint32_t row_count(const ag_pixel_rules *rules, const ag_pixel_level *level)
{
    return ag_divide_up(level->height, rules->block.height);
}

static uint32_t given_levels(const ag_pixel_rules *rules, const ag_sprite_desc *desc)
{
    return desc->mips ? rules->levels : 1;
}

static ag_pixel_level given_level(const ag_pixel_rules *rules, const ag_sprite_desc *desc,
                                  uint32_t index)
{
    ag_mip mip = index ? desc->mips[index - 1] : (ag_mip){desc->pixels, desc->stride};
    ag_pixel_level level = {mip.pixels, mip.stride, AG_MAX(desc->width >> index, 1),
                            AG_MAX(desc->height >> index, 1)};
    if (!level.stride)
        level.stride = (ptrdiff_t)row_bytes(rules, &level);
    return level;
}

/* It rounds up, and so covers all that the sprite's UVs do without being stretched. */
static ag_pixel_level generated_level(const ag_sprite_desc *desc, uint32_t index)
{
    return (ag_pixel_level){.width = ag_divide_up(desc->width, 1u << index),
                            .height = ag_divide_up(desc->height, 1u << index)};
}

const char *ag_upload_problem(const ag_pixel_rules *rules, const ag_sprite_desc *desc)
{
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
        if (step < row_bytes(rules, &level))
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
        for (uint32_t y = 0; y < rows; y++)
            memcpy(to + y * bytes, level->pixels + (ptrdiff_t)y * level->stride, bytes);
}

static ag_pixel_level level_of(const ag_pixel_rules *rules, const ag_sprite_desc *desc,
                               uint32_t index)
{
    return index < given_levels(rules, desc) ? given_level(rules, desc, index)
                                             : generated_level(desc, index);
}

static uint32_t borrowed_levels(const ag_pixel_rules *rules, const ag_sprite_desc *desc)
{
    return desc->flags & AG_SPRITE_BORROW_PIXELS ? given_levels(rules, desc) : 0;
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
                          .clear_gutter = desc->flags & AG_SPRITE_CLEAR_GUTTER};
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
            copy_level(rules, level, texels);
        else
            ag_mips_halve(rules, !rules->premultiplied && !(desc->flags & AG_SPRITE_ALPHA_IS_DATA),
                          level - 1, texels);
        level->pixels = texels;
        level->stride = (ptrdiff_t)row_bytes(rules, level);
        texels += row_bytes(rules, level) * row_count(rules, level);
    }
}
