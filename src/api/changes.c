#include "api/changes.h"

#include "api/sources.h"
#include "base/desc.h"

#include <string.h>

enum {
    KNOWN_FLAGS = AG_SPRITE_EVICTABLE | AG_SPRITE_PINNED | AG_SPRITE_MAY_ROTATE |
                  AG_SPRITE_WAIT_FOR_ROOM | AG_SPRITE_BORROW_PIXELS | AG_PIXEL_FLAGS |
                  AG_SPRITE_PATCH | AG_SPRITE_MAY_BE_LATE,
    FIRST_DESC_BYTES = offsetof(ag_sprite_desc, texture), /* as in 1.0 */
};

static bool find_region(const ag_settings *settings, ag_known_change *change)
{
    const ag_sprite_desc *desc = &change->desc;
    if (desc->width > AG_MAX_PAGE_SIDE || desc->height > AG_MAX_PAGE_SIDE)
        return false;
    change->region = desc->width ? ag_region_around(&settings->rules, ag_gutter_of(desc->flags),
                                                    desc->width, desc->height)
                                 : (ag_rect){0};
    return ag_size_fits(change->region.width, change->region.height,
                        desc->flags & AG_SPRITE_MAY_ROTATE, settings->desc.own_page_width,
                        settings->desc.own_page_height);
}

static bool copy_desc(ag_sprite_desc *desc, const ag_sprite_desc *given)
{
    if (given->struct_size == sizeof *given) {
        *desc = *given;
    } else if (given->struct_size == FIRST_DESC_BYTES) {
        memcpy(desc, given, FIRST_DESC_BYTES);
        memset((char *)desc + FIRST_DESC_BYTES, 0, sizeof *desc - FIRST_DESC_BYTES);
    } else {
        return ag_desc_read(desc, sizeof *desc, given);
    }
    return true;
}

static uint64_t storage_bytes(const ag_settings *settings, const ag_known_change *change)
{
    return change->is_unusual ? ag_unusual_storage_bytes(&settings->rules, &change->desc)
                              : ag_upload_storage_bytes(&settings->rules, &change->desc);
}

static ag_status read_desc(const ag_settings *settings, const ag_sprite_desc *given,
                           ag_known_change *change)
{
    const ag_logger *logger = &settings->logger;
    ag_sprite_desc *desc = &change->desc;
    if (!copy_desc(desc, given))
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "the sprite's desc has a wrong `struct_size`");
    if (desc->flags & ~(uint32_t)KNOWN_FLAGS)
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "unknown sprite flags in %#x", desc->flags);
    if (desc->key_size && !desc->key)
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "the sprite has a `key_size` but no `key`");
    if (desc->key_size > AG_MAX_KEY_BYTES)
        return AG_REFUSE(logger, AG_LIMIT, "a key of %zu bytes is past AG_MAX_KEY_BYTES",
                         desc->key_size);
    change->is_unusual = ag_has_unusual_source(desc);
    ag_status status = change->is_unusual ? ag_read_unusual_source(settings, change) : AG_OK;
    if (status != AG_OK)
        return status;
    if (!desc->width || !desc->height)
        desc->width = desc->height = 0;
    if (desc->flags & AG_SPRITE_MAY_ROTATE && !ag_pixel_rules_can_rotate(&settings->rules))
        desc->flags &= ~AG_SPRITE_MAY_ROTATE;
    if (!find_region(settings, change))
        return AG_REFUSE(logger, AG_TOO_LARGE,
                         "a sprite of %ux%u, with its gutter, does not fit a page of %ux%u",
                         desc->width, desc->height, settings->desc.own_page_width,
                         settings->desc.own_page_height);
    const char *problem = desc->texture ? NULL : ag_upload_problem(&settings->rules, desc);
    return problem ? AG_REFUSE(logger, AG_BAD_ARGUMENT, "%s", problem) : AG_OK;
}

static ag_status check_for_duplicates(const ag_logger *logger, ag_heap *heap,
                                      const ag_changes *changes)
{
    size_t cells = 4;
    while (cells < 2 * changes->count)
        cells *= 2;
    uint64_t *seen = ag_alloc_zeroed(heap, cells * sizeof *seen);
    if (!seen)
        return AG_OUT_OF_MEMORY;
    ag_status status = AG_OK;
    for (size_t at = 0; at < changes->count && status == AG_OK; at++) {
        ag_sprite sprite = changes->items[at].sprite;
        size_t cell = ag_sprite_hash(sprite) % cells;
        while (seen[cell] && seen[cell] != sprite.bits)
            cell = (cell + 1) % cells;
        if (sprite.bits && seen[cell])
            status = AG_REFUSE(logger, AG_DUPLICATE,
                               "change %zu names a sprite that its group has named before", at);
        else if (sprite.bits)
            seen[cell] = sprite.bits;
    }
    ag_free(heap, seen, cells * sizeof *seen);
    return status;
}

ag_status ag_read_changes(const ag_settings *settings, ag_heap *heap, const ag_change *given,
                          ag_changes *known)
{
    for (size_t at = 0; at < known->count; at++) {
        ag_known_change *change = &known->items[at];
        change->sprite = given[at].sprite;
        change->uploads = given[at].desc != NULL;
        if (!change->uploads && !change->sprite.bits)
            return AG_REFUSE(&settings->logger, AG_BAD_ARGUMENT,
                             "change %zu has no sprite and no desc", at);
        if (!change->uploads)
            continue;
        ag_status status = read_desc(settings, given[at].desc, change);
        if (status != AG_OK)
            return status;
        known->uploads++;
        if (change->is_unusual)
            *(change->desc.texture ? &known->imports : &known->patches) = true;
        known->prompt_uploads += !(change->desc.flags & AG_SPRITE_MAY_BE_LATE);
        known->bytes +=
            change->desc.texture ? 0 : ag_region_bytes(&settings->rules, change->region);
        known->storage += storage_bytes(settings, change);
        known->timeout_ns = AG_MAX(known->timeout_ns, change->desc.timeout_ns);
    }
    return known->count > 1 ? check_for_duplicates(&settings->logger, heap, known) : AG_OK;
}

size_t ag_request_bytes(const ag_changes *changes)
{
    uint64_t bytes = sizeof(ag_request) + changes->count * sizeof(ag_item) + changes->storage;
    return bytes <= PTRDIFF_MAX ? (size_t)bytes : 0;
}

static bool fill_upload(ag_item *item, const ag_known_change *change, uint8_t **storage,
                        const ag_settings *settings, ag_heap *heap)
{
    const ag_sprite_desc *desc = &change->desc;
    ag_request *request = item->request;
    ag_rect cells = ag_in_cells(settings, change->region);
    item->flags = desc->flags;
    item->user_data = desc->user_data;
    item->tag = desc->tag;
    item->release = desc->release;
    item->release_user = desc->release_user;
    item->width = change->region.width;
    item->height = change->region.height;
    request->area += ag_rect_area(change->region);
    request->waits_for_room |= (desc->flags & AG_SPRITE_WAIT_FOR_ROOM) != 0;
    if (item->width)
        request->rank = AG_MAX(request->rank, ag_layout_rank(cells.width, cells.height));
    item->kind = item->sprite.bits ? AG_ITEM_UPDATE : AG_ITEM_ADD;
    if (item->kind == AG_ITEM_ADD && desc->key_size &&
        !ag_key_make(heap, desc->key, desc->key_size, &item->key))
        return false;
    void *own = *storage;
    if (request->count > 1)
        *storage += storage_bytes(settings, change);
    if (change->is_unusual)
        ag_fill_unusual_source(item, own, &settings->rules, desc);
    else
        ag_upload_init(&item->upload, own, &settings->rules, desc);
    return true;
}

bool ag_fill_request(ag_request *request, size_t size, const ag_settings *settings, ag_heap *heap,
                     const ag_changes *changes)
{
    *request = (ag_request){.count = (uint32_t)changes->count,
                            .uploads = changes->uploads,
                            .may_be_late = changes->uploads && !changes->prompt_uploads,
                            .size = size,
                            .bytes = changes->bytes};
    uint8_t *storage = (uint8_t *)&request->items[changes->count];
    bool filled = true;
    for (size_t at = 0; at < changes->count; at++) {
        const ag_known_change *change = &changes->items[at];
        ag_item *item = &request->items[at];
        *item = (ag_item){.request = request, .sprite = change->sprite, .kind = AG_ITEM_REMOVE};
        if (change->uploads && filled)
            filled = fill_upload(item, change, &storage, settings, heap);
    }
    return filled;
}

void ag_free_request_keys(ag_request *request, ag_heap *heap)
{
    AG_EACH_ITEM(item, request)
        ag_key_free(heap, &item->key);
}
