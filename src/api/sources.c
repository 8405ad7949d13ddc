#include "api/sources.h"

#include "pixels/import.h"
#include "pixels/patch.h"

/* Each texel of a gutter's corner is a copy of its own. */
enum { MOST_IMPORT_GUTTER = 16 };

static const char *contradiction(const ag_known_change *change)
{
    const ag_sprite_desc *desc = &change->desc;
    if (!desc->texture && (desc->texture_x || desc->texture_y))
        return "`texture_x` or `texture_y` is set without `texture`";
    if (!(desc->flags & AG_SPRITE_PATCH))
        return desc->patch_x || desc->patch_y
                   ? "`patch_x` or `patch_y` is set without AG_SPRITE_PATCH"
                   : NULL;
    if (!change->sprite.bits)
        return "AG_SPRITE_PATCH is set on an add";
    if (desc->texture)
        return "AG_SPRITE_PATCH is set along with `texture`";
    if (desc->flags & AG_SPRITE_MAY_BE_LATE)
        return "AG_SPRITE_PATCH is set along with AG_SPRITE_MAY_BE_LATE";
    return NULL;
}

static ag_status read_import(const ag_settings *settings, ag_sprite_desc *desc)
{
    const ag_pixel_rules *rules = &settings->rules;
    const char *problem = ag_import_problem(rules, desc);
    if (problem)
        return AG_REFUSE(&settings->logger, AG_BAD_ARGUMENT, "%s", problem);
    uint32_t gutter = ag_pad_x(rules, ag_gutter_of(desc->flags)) + rules->cell_width;
    if (gutter > 2 * MOST_IMPORT_GUTTER * rules->block.width)
        return AG_REFUSE(&settings->logger, AG_UNSUPPORTED,
                         "with this `gutter` and so many `levels`, the gutter of a sprite from a "
                         "`texture` would take too many copies");
    desc->flags = (desc->flags | AG_SPRITE_BORROW_PIXELS) & ~AG_SPRITE_MAY_ROTATE;
    return AG_OK;
}

ag_status ag_read_unusual_source(const ag_settings *settings, ag_known_change *change)
{
    ag_sprite_desc *desc = &change->desc;
    const char *problem = contradiction(change);
    if (problem)
        return AG_REFUSE(&settings->logger, AG_BAD_ARGUMENT, "%s", problem);
    if (desc->texture)
        return read_import(settings, desc);
    if (!ag_rect_inside((ag_rect){desc->patch_x, desc->patch_y, desc->width, desc->height},
                        (ag_rect){0, 0, AG_MAX_PAGE_SIDE, AG_MAX_PAGE_SIDE}))
        return AG_REFUSE(&settings->logger, AG_BAD_RECT,
                         "a patch of %ux%u at %u,%u is empty, or lies outside any sprite",
                         desc->width, desc->height, desc->patch_x, desc->patch_y);
    /* Its gutter and its turn will be the sprite's, so neither may make it too large. */
    desc->flags = (desc->flags & ~AG_GUTTER_FLAGS) | AG_SPRITE_NO_GUTTER | AG_SPRITE_MAY_ROTATE;
    return AG_OK;
}

uint64_t ag_unusual_storage_bytes(const ag_pixel_rules *rules, const ag_sprite_desc *desc)
{
    return desc->texture ? sizeof(ag_import_source)
                         : sizeof(ag_patch) + ag_upload_storage_bytes(rules, desc);
}

void ag_fill_unusual_source(ag_item *item, void *storage, const ag_pixel_rules *rules,
                            const ag_sprite_desc *desc)
{
    ag_request *request = item->request;
    if (desc->texture) {
        request->imports = true;
        ag_import_init(&item->upload, storage, rules, desc);
        return;
    }
    /* The region that it needs is known only once it is first in line. */
    request->patches = true;
    request->area -= (uint64_t)item->width * item->height;
    item->width = item->height = 0;
    item->flags &= ~AG_SPRITE_MAY_ROTATE;
    ag_patch_init(&item->upload, storage, rules, desc);
}
