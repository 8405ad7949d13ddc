/* Losing the device, and going on with another. */
#include "service/service.h"

/* On every pass while the device is lost, since the host may still put batches back. */
void ag_face_device_loss(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    if (!owner->knows_device_lost) {
        owner->knows_device_lost = owner->has_news = true;
        ag_log(&atlas->logger, AG_LOG_ERROR, "the device was lost");
        ag_emit(atlas, (ag_event){.kind = AG_EVENT_DEVICE_LOST});
    }
    AG_EACH_LINK(link, &owner->jobs)
        ag_job_advance(atlas, AG_CONTAINER(link, ag_job, link), 0);
    ag_link works;
    ag_list_init(&works);
    ag_outbox_recall(&atlas->outbox, &works);
    /* One that was put back may have a notice on its way, from when it was ordered. */
    ag_take_reports(atlas);
    AG_EACH_LINK(link, &works)
        ag_settle_work(atlas, AG_CONTAINER(link, ag_work, link), AG_REPORT_CANCELLED, 0);
    ag_fail_all(atlas, &owner->roomless, AG_DEVICE_LOST);
    ag_fail_all(atlas, &owner->outgrown, AG_DEVICE_LOST);
    ag_fail_all(atlas, &owner->compactions, AG_DEVICE_LOST);
}

bool ag_remember_lost_adds(ag_atlas *atlas, ag_request *request)
{
    ag_chunks *kept = &atlas->owner.unseen_user_data;
    AG_EACH_ITEM(item, request) {
        uint32_t slot = AG_SPRITE_SLOT(item->sprite);
        if (item->kind != AG_ITEM_ADD)
            continue;
        if (!ag_chunks_reserve(kept, &atlas->heap, slot + 1, sizeof(uint64_t)))
            return false;
        *(uint64_t *)ag_chunks_at(kept, slot, sizeof(uint64_t)) = item->user_data;
    }
    return true;
}

uint64_t ag_lost_user_data(const ag_atlas *atlas, const ag_snapshot *snapshot, ag_sprite sprite)
{
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    const ag_record *hidden = slot < snapshot->slot_count ? ag_record_of(snapshot, slot) : NULL;
    if (hidden && hidden->stamp >> 1 == ag_sprite_generation(sprite))
        return hidden->user_data;
    const ag_chunks *kept = &atlas->owner.unseen_user_data;
    return slot < ag_chunks_count(kept) ? *(uint64_t *)ag_chunks_at(kept, slot, sizeof(uint64_t))
                                        : 0;
}

size_t ag_atlas_list_lost(ag_atlas *atlas, ag_sprite *sprites, size_t capacity)
{
    size_t count = 0;
    for (uint32_t slot = 0; slot < ag_uses_slot_count(&atlas->uses); slot++) {
        ag_sprite sprite;
        if (ag_standing_of(atlas, ag_uses_read_slot(&atlas->uses, slot, &sprite)) ==
                AG_DEVICE_LOST &&
            count++ < capacity)
            sprites[count - 1] = sprite;
    }
    return count;
}

static ag_status hide_sprites(ag_atlas *atlas)
{
    ag_role_take(&atlas->owner_role);
    ag_owner_pass(atlas, 0);
    const ag_snapshot *before = ag_mapping_newest(atlas->mapping);
    ag_status status = ag_gate_hide_all(atlas->gate);
    for (uint32_t slot = 0; status == AG_OK && slot < before->slot_count; slot++) {
        ag_sprite sprite;
        if (ag_record_is_visible(ag_record_of(before, slot)) &&
            ag_uses_read_slot(&atlas->uses, slot, &sprite))
            ag_uses_set_standing(&atlas->uses, sprite, AG_DEVICE_LOST);
    }
    ag_role_drop(&atlas->owner_role);
    return status;
}

/* With the role taken, and no snapshot left that shows a page. */
static ag_status change_backend(ag_atlas *atlas, const ag_backend *backend)
{
    ag_owner *owner = &atlas->owner;
    ag_outbox *outbox = &atlas->outbox;
    ag_owner_pass(atlas, 0);
    if (owner->page_count)
        return AG_REFUSE(&atlas->logger, AG_BUSY, "a snapshot is still held");
    ag_layout *layout;
    ag_status status = ag_make_layout(atlas, backend->copy_mode, &layout);
    if (status != AG_OK)
        return status;
    ag_layout_destroy(owner->layout);
    owner->layout = layout;

    if (owner->attached && outbox->backend.detach)
        outbox->backend.detach(outbox->backend.user);
    owner->attached = false;
    status = ag_backend_attach(atlas, backend);
    ag_mutex_lock(&outbox->lock);
    outbox->backend = status == AG_OK ? *backend : (ag_backend){0};
    outbox->device_lost = owner->knows_device_lost = status != AG_OK;
    ag_mutex_unlock(&outbox->lock);
    return status;
}

ag_status ag_atlas_recover(ag_atlas *atlas, const ag_backend *backend)
{
    if (!atlas)
        return AG_BAD_ARGUMENT;
    if (!ag_device_is_lost(atlas))
        return AG_REFUSE(&atlas->logger, AG_BAD_ARGUMENT, "the device has not been lost");
    ag_backend known;
    ag_status status = ag_backend_read(&atlas->logger, backend, &known);
    if (status == AG_OK)
        status = ag_quiesce(atlas);
    if (status != AG_OK)
        return status;
    status = hide_sprites(atlas);
    if (status == AG_OK) {
        /* A read section may still be sampling the old back end's pages. */
        ag_reclaim(atlas);
        ag_role_take(&atlas->owner_role);
        status = change_backend(atlas, &known);
        ag_role_drop(&atlas->owner_role);
    }
    ag_outbox_resume(atlas);
    ag_summon_owner(atlas);
    return status;
}
