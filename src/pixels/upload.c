/* Taking a caller's pixels: checking them, and keeping every level until it is written. */
#include "base/geometry.h"
#include "pixels/mips.h"
#include "pixels/pixels.h"
#include "platform/compiler.h"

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

ag_status ag_upload_init(ag_upload *upload, ag_heap *heap, const ag_pixel_rules *rules,
                         const ag_sprite_desc *desc)
{
    *upload = (ag_upload){.rules = rules,
                          .width = desc->width,
                          .height = desc->height,
                          .clear_gutter = desc->flags & AG_SPRITE_CLEAR_GUTTER};
    if (!desc->width || !desc->height)
        return AG_OK;

    uint32_t count = rules->levels, given = given_levels(rules, desc);
    uint32_t borrowed = desc->flags & AG_SPRITE_BORROW_PIXELS ? given : 0;
    ag_pixel_level levels[AG_MAX_LEVELS];
    uint64_t bytes = count * sizeof *levels;
    for (uint32_t i = 0; i < count; i++) {
        levels[i] = i < given ? given_level(rules, desc, i) : generated_level(desc, i);
        if (i >= borrowed)
            bytes += (uint64_t)row_bytes(rules, &levels[i]) * row_count(rules, &levels[i]);
    }
    upload->levels = bytes <= PTRDIFF_MAX ? ag_alloc(heap, (size_t)bytes) : NULL;
    if (!upload->levels)
        return AG_OUT_OF_MEMORY;
    upload->storage_bytes = (size_t)bytes;

    uint8_t *storage = (uint8_t *)(upload->levels + count);
    for (uint32_t i = 0; i < count; i++) {
        upload->levels[i] = levels[i];
        if (i < borrowed)
            continue;
        if (i < given) {
            copy_level(rules, &levels[i], storage);
        } else if (!ag_mips_halve(heap, rules, &upload->levels[i - 1], storage)) {
            ag_upload_release(upload, heap);
            return AG_OUT_OF_MEMORY;
        }
        upload->levels[i].pixels = storage;
        upload->levels[i].stride = (ptrdiff_t)row_bytes(rules, &levels[i]);
        storage += row_bytes(rules, &levels[i]) * row_count(rules, &levels[i]);
    }
    return AG_OK;
}

void ag_upload_release(ag_upload *upload, ag_heap *heap)
{
    ag_free(heap, upload->levels, upload->storage_bytes);
    upload->levels = NULL;
    upload->storage_bytes = 0;
}
