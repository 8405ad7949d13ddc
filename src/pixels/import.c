#include "pixels/import.h"

#include "base/geometry.h"

/* One level of a region along one axis, in blocks. */
typedef struct axis {
    uint32_t block_side;
    uint32_t before, image, after;
} axis;

/* A stretch of an axis that one copy fills, in texels from the image's and the region's start. */
typedef struct stretch {
    uint32_t from, to, length;
} stretch;

static axis axis_of(uint32_t region, uint32_t pad, uint32_t image, uint32_t block, uint32_t level)
{
    axis along = {block, (pad >> level) / block, ag_divide_up(AG_MAX(image >> level, 1), block), 0};
    along.after = (region >> level) / block - along.before - along.image;
    return along;
}

static uint32_t stretch_count(axis along)
{
    return along.before + 1 + along.after;
}

static stretch stretch_at(axis along, uint32_t index)
{
    uint32_t side = along.block_side;
    if (index <= along.before)
        return (stretch){0, index * side, (index == along.before ? along.image : 1) * side};
    return (stretch){(along.image - 1) * side, (index + along.image - 1) * side, side};
}

bool ag_op_get_import(const ag_op *op, size_t index, ag_import *copy)
{
    const ag_upload *upload = op && op->kind == AG_OP_IMPORT ? op->upload : NULL;
    if (!upload || !copy)
        return false;
    const ag_pixel_rules *rules = upload->rules;
    const ag_import_source *source = upload->import;
    ag_rect region = op->region;
    uint32_t pad_x = (region.width - ag_round_up(upload->width, rules->cell_width)) / 2;
    uint32_t pad_y = (region.height - ag_round_up(upload->height, rules->cell_height)) / 2;
    for (uint32_t level = 0; level < rules->levels; level++) {
        axis across = axis_of(region.width, pad_x, upload->width, rules->block.width, level);
        axis down = axis_of(region.height, pad_y, upload->height, rules->block.height, level);
        size_t columns = stretch_count(across), count = columns * stretch_count(down);
        if (index >= count) {
            index -= count;
            continue;
        }
        stretch x = stretch_at(across, (uint32_t)(index % columns));
        stretch y = stretch_at(down, (uint32_t)(index / columns));
        *copy = (ag_import){
            .texture = source->texture,
            .level = level,
            .source = {(source->x >> level) + x.from, (source->y >> level) + y.from, x.length,
                       y.length},
            .region = {(region.x >> level) + x.to, (region.y >> level) + y.to, x.length, y.length}};
        return true;
    }
    return false;
}
