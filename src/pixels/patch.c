#include "pixels/patch.h"

#include "base/geometry.h"

#include <stdalign.h>

_Static_assert(sizeof(ag_patch) % alignof(ag_pixel_level) == 0, "the levels follow it");

/* A stretch of one axis, in texels from the start of the sprite's unturned region. */
typedef struct reach {
    int32_t start, end; /* of what is written */
    int32_t own_start;  /* of the patch's own region */
} reach;

void ag_patch_init(ag_upload *upload, void *storage, const ag_pixel_rules *rules,
                   const ag_sprite_desc *desc)
{
    ag_patch *patch = storage;
    *patch = (ag_patch){desc->patch_x, desc->patch_y, desc->mips && rules->levels > 1, 0};
    ag_upload_init(upload, patch + 1, rules, desc);
}

/* Given levels round down. So at the smallest, a last cell that is not whole has no texel of its
 * own, and repeats that of the cell before. */
static bool may_cut_at(uint32_t at, uint32_t side, uint32_t cell, bool has_given_mips)
{
    return !at || at == side || (at % cell == 0 && (!has_given_mips || at + cell <= side));
}

static bool is_aligned(uint32_t at, uint32_t length, uint32_t side, uint32_t cell, bool given)
{
    return may_cut_at(at, side, cell, given) && may_cut_at(at + length, side, cell, given);
}

const char *ag_patch_problem(const ag_upload *upload, ag_patch_target target)
{
    const ag_pixel_rules *rules = upload->rules;
    const ag_patch *patch = ag_patch_of(upload);
    if (!ag_rect_inside((ag_rect){patch->x, patch->y, upload->width, upload->height},
                        (ag_rect){0, 0, target.width, target.height}))
        return "lies outside its sprite";
    bool given = patch->has_given_mips;
    if (!is_aligned(patch->x, upload->width, target.width, rules->cell_width, given) ||
        !is_aligned(patch->y, upload->height, target.height, rules->cell_height, given))
        return "has an edge inside a block of the smallest level";
    if (target.gutter == AG_GUTTER_WRAP &&
        (target.width % rules->cell_width || target.height % rules->cell_height ||
         target.width < rules->pad_x || target.height < rules->pad_y))
        return "is for a sprite that wraps, but is smaller than its gutter or not whole blocks at "
               "every level";
    return NULL;
}

/* Returns how many of the three it wrote. */
static size_t reaches_along(uint32_t at, uint32_t length, uint32_t side, uint32_t region,
                            uint32_t pad, bool wraps, reach reaches[static 3])
{
    if (!wraps) {
        reaches[0] =
            (reach){at ? (int32_t)(pad + at) : 0,
                    (int32_t)(at + length == side ? region : pad + at + length), (int32_t)at};
        return 1;
    }
    size_t count = 0;
    for (int32_t turn = -1; turn <= 1; turn++) {
        int32_t start = (int32_t)(pad + at) + turn * (int32_t)side;
        reaches[count] =
            (reach){AG_MAX(start, 0), AG_MIN(start + (int32_t)length, (int32_t)region), start};
        count += reaches[count].start < reaches[count].end;
    }
    return count;
}

/* A rectangle within a region of that height, once the region is turned. */
static ag_rect turned(ag_rect rect, uint32_t height)
{
    return (ag_rect){height - rect.y - rect.height, rect.x, rect.height, rect.width};
}

size_t ag_patch_ops(ag_upload *upload, ag_patch_target target, ag_page page, ag_rect region,
                    ag_op ops[static AG_MOST_PATCH_OPS])
{
    const ag_pixel_rules *rules = upload->rules;
    const ag_patch *patch = ag_patch_of(upload);
    bool wraps = target.gutter == AG_GUTTER_WRAP;
    upload->gutter = wraps ? AG_GUTTER_NONE : target.gutter;
    upload->rotated = target.rotated;
    ag_rect whole = ag_region_around(rules, target.gutter, target.width, target.height);
    ag_rect own = ag_region_around(rules, upload->gutter, upload->width, upload->height);
    reach across[3], down[3];
    size_t columns = reaches_along(patch->x, upload->width, target.width, whole.width,
                                   ag_pad_x(rules, target.gutter), wraps, across);
    size_t rows = reaches_along(patch->y, upload->height, target.height, whole.height,
                                ag_pad_y(rules, target.gutter), wraps, down);
    for (size_t at = 0; at < columns * rows; at++) {
        reach x = across[at % columns], y = down[at / columns];
        ag_rect part = {(uint32_t)x.start, (uint32_t)y.start, (uint32_t)(x.end - x.start),
                        (uint32_t)(y.end - y.start)};
        ag_rect in_own = {(uint32_t)(x.start - x.own_start), (uint32_t)(y.start - y.own_start),
                          part.width, part.height};
        if (target.rotated) {
            part = turned(part, whole.height);
            in_own = turned(in_own, own.height);
        }
        ops[at] = (ag_op){.kind = AG_OP_UPLOAD,
                          .page = page,
                          .region = {region.x + part.x, region.y + part.y, part.width, part.height},
                          .source = {in_own.x, in_own.y, target.rotated ? own.height : own.width,
                                     target.rotated ? own.width : own.height},
                          .upload = upload};
    }
    return columns * rows;
}
