#include "service/prepare.h"

#include "base/desc.h"
#include "service/service.h"

enum {
    KNOWN_FLAGS = AG_SPRITE_EVICTABLE | AG_SPRITE_PINNED | AG_SPRITE_MAY_ROTATE |
                  AG_SPRITE_CLEAR_GUTTER | AG_SPRITE_WAIT_FOR_ROOM | AG_SPRITE_BORROW_PIXELS,
};

static bool read_desc(const ag_sprite_desc *given, ag_sprite_desc *desc)
{
    bool readable = ag_desc_read(desc, sizeof *desc, given);
    if (!desc->width || !desc->height)
        desc->width = desc->height = 0;
    return readable;
}

ag_sprite_desc ag_known_desc(const ag_sprite_desc *given)
{
    ag_sprite_desc desc;
    read_desc(given, &desc);
    return desc;
}

static bool may_rotate(const ag_atlas *atlas, const ag_sprite_desc *desc)
{
    return desc->flags & AG_SPRITE_MAY_ROTATE && ag_pixel_rules_can_rotate(&atlas->rules);
}

static ag_rect region_for(const ag_atlas *atlas, const ag_sprite_desc *desc)
{
    return desc->width ? ag_region_around(&atlas->rules, desc->width, desc->height) : (ag_rect){0};
}

static bool fits_a_page(const ag_atlas *atlas, const ag_sprite_desc *desc)
{
    if (desc->width > AG_MAX_PAGE_SIDE || desc->height > AG_MAX_PAGE_SIDE)
        return false;
    ag_rect region = region_for(atlas, desc);
    return ag_size_fits(region.width, region.height, may_rotate(atlas, desc),
                        atlas->desc.page_width, atlas->desc.page_height);
}

static ag_status check_desc(const ag_atlas *atlas, const ag_sprite_desc *given, ag_load *load)
{
    const ag_logger *logger = &atlas->logger;
    ag_sprite_desc desc;
    if (!read_desc(given, &desc))
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "the sprite's desc has a wrong `struct_size`");
    if (desc.flags & ~(uint32_t)KNOWN_FLAGS)
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "unknown sprite flags in %#x", desc.flags);
    if (desc.key_size && !desc.key)
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "the sprite has a `key_size` but no `key`");
    if (desc.key_size > AG_MAX_KEY_BYTES)
        return AG_REFUSE(logger, AG_LIMIT, "a key of %zu bytes is past AG_MAX_KEY_BYTES",
                         desc.key_size);
    if (!fits_a_page(atlas, &desc))
        return AG_REFUSE(logger, AG_TOO_LARGE,
                         "a sprite of %ux%u, with its gutter, does not fit a page of %ux%u",
                         desc.width, desc.height, atlas->desc.page_width, atlas->desc.page_height);
    const char *problem = ag_upload_problem(&atlas->rules, &desc);
    if (problem)
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "%s", problem);
    load->uploads++;
    load->bytes += ag_region_bytes(&atlas->rules, region_for(atlas, &desc));
    load->timeout_ns = AG_MAX(load->timeout_ns, desc.timeout_ns);
    return AG_OK;
}

static ag_status check_for_duplicates(ag_atlas *atlas, const ag_change *changes, size_t count)
{
    size_t cells = 4;
    while (cells < 2 * count)
        cells *= 2;
    uint64_t *seen = ag_alloc_zeroed(&atlas->heap, cells * sizeof *seen);
    if (!seen)
        return AG_OUT_OF_MEMORY;
    ag_status status = AG_OK;
    for (size_t at = 0; at < count && status == AG_OK; at++) {
        uint64_t bits = changes[at].sprite.bits;
        size_t cell = ag_sprite_hash(changes[at].sprite) % cells;
        while (seen[cell] && seen[cell] != bits)
            cell = (cell + 1) % cells;
        if (bits && seen[cell])
            status = AG_REFUSE(&atlas->logger, AG_DUPLICATE,
                               "change %zu names a sprite that its group has named before", at);
        else if (bits)
            seen[cell] = bits;
    }
    ag_free(&atlas->heap, seen, cells * sizeof *seen);
    return status;
}

ag_status ag_check_changes(ag_atlas *atlas, const ag_change *changes, size_t count, ag_load *load)
{
    const ag_logger *logger = &atlas->logger;
    *load = (ag_load){0};
    if (!count)
        return AG_REFUSE(logger, AG_EMPTY_PLAN, "the group has no changes");
    if (!changes)
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "the group's changes are NULL");
    if (count > AG_MAX_GROUP)
        return AG_REFUSE(logger, AG_LIMIT, "%zu changes are past AG_MAX_GROUP", count);
    for (size_t at = 0; at < count; at++) {
        if (!changes[at].desc && !changes[at].sprite.bits)
            return AG_REFUSE(logger, AG_BAD_ARGUMENT, "change %zu has no sprite and no desc", at);
        ag_status status = changes[at].desc ? check_desc(atlas, changes[at].desc, load) : AG_OK;
        if (status != AG_OK)
            return status;
    }
    return count > 1 ? check_for_duplicates(atlas, changes, count) : AG_OK;
}

static bool prepare_upload(ag_atlas *atlas, ag_item *item, const ag_sprite_desc *desc)
{
    ag_request *request = item->request;
    ag_rect region = region_for(atlas, desc);
    item->kind = item->sprite.bits ? AG_ITEM_UPDATE : AG_ITEM_ADD;
    item->flags = may_rotate(atlas, desc) ? desc->flags : desc->flags & ~AG_SPRITE_MAY_ROTATE;
    item->user_data = desc->user_data;
    item->width = region.width;
    item->height = region.height;
    request->area += ag_rect_area(region);
    if (desc->flags & AG_SPRITE_WAIT_FOR_ROOM)
        request->waits_for_room = true;
    if (item->kind == AG_ITEM_ADD && desc->key_size &&
        !ag_key_make(&atlas->heap, desc->key, desc->key_size, &item->key))
        return false;
    return ag_upload_init(&item->upload, &atlas->heap, &atlas->rules, desc) == AG_OK;
}

ag_request *ag_prepare_request(ag_atlas *atlas, const ag_change *changes, size_t count)
{
    ag_request *request = ag_request_make(&atlas->heap, count);
    for (size_t at = 0; request && at < count; at++) {
        ag_item *item = &request->items[at];
        item->sprite = changes[at].sprite;
        item->kind = AG_ITEM_REMOVE;
        if (!changes[at].desc)
            continue;
        ag_sprite_desc desc = ag_known_desc(changes[at].desc);
        if (!prepare_upload(atlas, item, &desc)) {
            ag_request_free(request, &atlas->heap);
            return NULL;
        }
    }
    return request;
}
