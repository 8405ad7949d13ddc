#include "pixels/import.h"

#include "base/geometry.h"

/* One level of a region along one axis, in blocks. */
typedef struct axis {
    uint32_t block_side;
    uint32_t before, image, after;
    bool wraps;
} axis;

/* A stretch of an axis that one copy fills, in texels from the image's and the region's start. */
typedef struct stretch {
    uint32_t from, to, length;
} stretch;

const char *ag_import_problem(const ag_pixel_rules *rules, const ag_sprite_desc *desc)
{
    if (desc->pixels || desc->mips)
        return "`texture` is set along with `pixels` or `mips`";
    if (desc->flags & AG_CONVERSION_FLAGS)
        return "`texture` is set along with a flag that converts pixels";
    if (desc->flags & AG_SPRITE_CLEAR_GUTTER)
        return "`texture` is set along with AG_SPRITE_CLEAR_GUTTER, which copies cannot make";
    if (desc->texture_x % rules->cell_width || desc->texture_y % rules->cell_height)
        return "`texture_x` or `texture_y` is not whole blocks at every level";
    if (AG_MAX(desc->texture_x, desc->texture_y) > INT32_MAX - AG_MAX_PAGE_SIDE)
        return "`texture_x` or `texture_y` lies outside any texture";
    /* What is left to check is the gutter's flags. */
    return ag_upload_problem(rules, &(ag_sprite_desc){.flags = desc->flags});
}

void ag_import_init(ag_upload *upload, void *storage, const ag_pixel_rules *rules,
                    const ag_sprite_desc *desc)
{
    ag_import_source *source = storage;
    *source = (ag_import_source){desc->texture, desc->texture_x, desc->texture_y};
    *upload = (ag_upload){.rules = rules,
                          .width = desc->width,
                          .height = desc->height,
                          .gutter = ag_gutter_of(desc->flags),
                          .imported = true,
                          .import = source};
}

static axis axis_of(uint32_t region, uint32_t pad, uint32_t image, uint32_t block, uint32_t level,
                    bool wraps)
{
    axis along = {block, (pad >> level) / block, ag_divide_up(AG_MAX(image >> level, 1), block), 0,
                  wraps};
    along.after = (region >> level) / block - along.before - along.image;
    return along;
}

static uint32_t stretch_count(axis along)
{
    uint32_t each = along.wraps ? along.image : 1;
    return ag_divide_up(along.before, each) + 1 + ag_divide_up(along.after, each);
}

/* The first and the last repeat of the image may be cut short. */
static stretch repeat_at(axis along, uint32_t index)
{
    uint32_t skipped = ag_round_up(along.before, along.image) - along.before;
    uint32_t start = index ? index * along.image - skipped : 0, side = along.block_side;
    uint32_t end =
        AG_MIN((index + 1) * along.image - skipped, along.before + along.image + along.after);
    return (stretch){index ? 0 : skipped * side, start * side, (end - start) * side};
}

static stretch stretch_at(axis along, uint32_t index)
{
    uint32_t side = along.block_side;
    if (along.wraps)
        return repeat_at(along, index);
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
    uint32_t pad_x = ag_pad_x(rules, upload->gutter), pad_y = ag_pad_y(rules, upload->gutter);
    bool wraps = upload->gutter == AG_GUTTER_WRAP;
    for (uint32_t level = 0; level < rules->levels; level++) {
        axis across = axis_of(region.width, pad_x, upload->width, rules->block.width, level, wraps);
        axis down =
            axis_of(region.height, pad_y, upload->height, rules->block.height, level, wraps);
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
