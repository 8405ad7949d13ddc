/* The room that an image takes. A region is whole cells, so at every level it is whole blocks and
 * shares no texel with a neighbour. */
#include "base/geometry.h"
#include "pixels/pixels.h"

ag_pixel_rules ag_pixel_rules_for(ag_format format, uint32_t levels, uint32_t gutter, bool srgb,
                                  bool premultiplied)
{
    ag_block block = ag_format_block(format);
    uint32_t shift = levels - 1;
    return (ag_pixel_rules){.format = format,
                            .block = block,
                            .levels = levels,
                            .cell_width = block.width << shift,
                            .cell_height = block.height << shift,
                            .pad_x = ag_round_up(gutter, block.width) << shift,
                            .pad_y = ag_round_up(gutter, block.height) << shift,
                            .srgb = srgb,
                            .premultiplied = premultiplied};
}

bool ag_pixel_rules_can_rotate(const ag_pixel_rules *rules)
{
    return rules->block.width == 1 && rules->block.height == 1;
}

ag_rect ag_region_around(const ag_pixel_rules *rules, ag_gutter gutter, uint32_t width,
                         uint32_t height)
{
    return (ag_rect){0, 0, ag_round_up(width, rules->cell_width) + 2 * ag_pad_x(rules, gutter),
                     ag_round_up(height, rules->cell_height) + 2 * ag_pad_y(rules, gutter)};
}

ag_rect ag_upload_rect(const ag_upload *upload, ag_rect region)
{
    uint32_t pad_x = ag_pad_x(upload->rules, upload->gutter);
    uint32_t pad_y = ag_pad_y(upload->rules, upload->gutter);
    /* The image's first texel lies in the corner of a cell, so that its levels line up. Turning
     * takes that corner to the right. */
    if (upload->rotated)
        return (ag_rect){region.x + region.width - pad_x - upload->height, region.y + pad_y,
                         upload->height, upload->width};
    return (ag_rect){region.x + pad_x, region.y + pad_y, upload->width, upload->height};
}

ag_op ag_part_of_op(const ag_op *op, ag_rect part)
{
    ag_op cut = *op;
    ag_rect size = op->kind == AG_OP_COPY ? part : op->source.width ? op->source : op->region;
    cut.region = part;
    cut.source = (ag_rect){op->source.x + (part.x - op->region.x),
                           op->source.y + (part.y - op->region.y), size.width, size.height};
    return cut;
}

size_t ag_region_bytes(const ag_pixel_rules *rules, ag_rect region)
{
    size_t columns = region.width / rules->block.width, rows = region.height / rules->block.height;
    size_t blocks = 0;
    for (uint32_t level = 0; level < rules->levels; level++)
        blocks += (columns >> level) * (rows >> level);
    return blocks * rules->block.bytes;
}
