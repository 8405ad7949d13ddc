#include "canvas.h"

#include "base/geometry.h"
#include "pixels/pixels.h"

static ag_pixel_rules rules_of(const host *h)
{
    const ag_atlas_desc *desc = &h->desc;
    return ag_pixel_rules_for(desc->format, AG_OR(desc->levels, 1),
                              desc->flags & AG_ATLAS_NO_GUTTER ? 0 : AG_OR(desc->gutter, 1), false,
                              false);
}

canvas canvas_add(host *h, uint32_t width, uint32_t height, uint32_t flags, bool given)
{
    canvas made = {.host = h, .image = host_image(h, width, height, flags)};
    made.image->mips = given ? made.image->mips : NULL;
    REQUIRE_OK(ag_atlas_add(h->atlas, made.image, &made.sprite, &h->serial));
    return made;
}

static void paste(const canvas *c, const ag_sprite_desc *patch, uint32_t level)
{
    ag_block block = ag_format_block(c->host->desc.format);
    const ag_sprite_desc *image = c->image;
    ag_mip from = image_level(patch, level), to = image_level(image, level);
    uint32_t rows = ag_divide_up(AG_MAX(patch->height >> level, 1), block.height);
    uint8_t *corner = (uint8_t *)to.pixels + (patch->patch_y >> level) / block.height * to.stride +
                      (size_t)(patch->patch_x >> level) / block.width * block.bytes;
    for (uint32_t y = 0; y < rows; y++)
        memcpy(corner + y * to.stride, (const uint8_t *)from.pixels + y * from.stride,
               (size_t)from.stride);
}

ag_status canvas_patch(canvas *c, ag_rect rect)
{
    host *h = c->host;
    ag_sprite_desc *patch = host_image(h, rect.width, rect.height, AG_SPRITE_PATCH);
    patch->mips = c->image->mips ? patch->mips : NULL;
    patch->patch_x = rect.x;
    patch->patch_y = rect.y;
    ag_status status = ag_atlas_update(h->atlas, c->sprite, patch, &h->serial);
    for (uint32_t level = 0; status == AG_OK && level < (patch->mips ? h->desc.levels : 1); level++)
        paste(c, patch, level);
    image_free(patch);
    return status;
}

ag_rect canvas_random_rect(const canvas *c)
{
    host *h = c->host;
    return image_random_patch(&h->random, h->desc.format, AG_OR(h->desc.levels, 1), c->image);
}

static bool level_is_right(const page_view *page, const ag_op *op, uint32_t level)
{
    ag_block block = ag_format_block(page->format);
    ag_rect region = op->region;
    size_t bytes = (size_t)(region.width >> level) / block.width * block.bytes;
    size_t rows = (region.height >> level) / block.height, stride = page->strides[level];
    const uint8_t *found = page->pixels[level] + (region.y >> level) / block.height * stride +
                           (size_t)(region.x >> level) / block.width * block.bytes;
    uint8_t *wanted = must_allocate(rows, bytes);
    ag_op_write_pixels(op, level, wanted, bytes);
    bool right = true;
    for (size_t y = 0; y < rows; y++)
        right &= memcmp(found + y * stride, wanted + y * bytes, bytes) == 0;
    free(wanted);
    return right;
}

bool canvas_is_shown(const canvas *c, const ag_snapshot *snapshot)
{
    const ag_snapshot *held = snapshot ? NULL : ag_snapshot_acquire(c->host->mapping);
    ag_sprite_info info = {0};
    for (slot_list each = {.snapshot = AG_OR(snapshot, held)}; next_slot(&each);)
        if (each.info->sprite.bits == c->sprite.bits)
            info = *each.info;
    REQUIRE(info.location.page_id && info.location.user_data == c->image->user_data);
    ag_pixel_rules rules = rules_of(c->host);
    void *storage = must_allocate(1, (size_t)ag_upload_storage_bytes(&rules, c->image));
    ag_upload upload;
    ag_upload_init(&upload, storage, &rules, c->image);
    upload.rotated = info.location.flags & AG_LOCATION_ROTATED;
    ag_op op = {.kind = AG_OP_UPLOAD, .region = info.region, .upload = &upload};
    page_view page = host_page(c->host, &info.location);
    bool right = ag_rect_equal(ag_upload_rect(&upload, info.region), info.location.rect);
    for (uint32_t level = 0; level < rules.levels; level++)
        right &= level_is_right(&page, &op, level);
    free(storage);
    ag_snapshot_release(held);
    return right;
}

void canvas_free(canvas *c)
{
    image_free(c->image);
}
