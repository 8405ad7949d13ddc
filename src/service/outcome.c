/* How a request ends. Its sprites' standing changes, then the observer hears, and only then the
 * ledger: whoever has waited for an outcome finds all of it done. */
#include "service/service.h"

void ag_emit(const ag_atlas *atlas, ag_event event)
{
    if (atlas->desc.observe)
        atlas->desc.observe(atlas->desc.user, &event);
}

void ag_spend(ag_atlas *atlas, ag_request *request)
{
    ag_list_unlink(&request->in_stage);
    ag_request_drop_pixels(request, &atlas->heap);
    request->next_spent = atlas->owner.spent;
    atlas->owner.spent = request;
}

static void conclude(ag_atlas *atlas, ag_request *request, ag_status status)
{
    ag_owner *owner = &atlas->owner;
    request->status = status;
    ag_unblock_followers(atlas, request);
    ag_emit(atlas, (ag_event){.kind = AG_EVENT_DONE, .status = status, .serial = request->serial});
    *(owner->concluded ? &owner->last_concluded->next_concluded : &owner->concluded) = request;
    owner->last_concluded = request;
    owner->has_news = true;
    if (!request->launched)
        ag_spend(atlas, request);
}

ag_location ag_last_location(const ag_atlas *atlas, const ag_snapshot *snapshot, ag_sprite sprite)
{
    ag_location location;
    if (ag_snapshot_lookup(snapshot, sprite, &location) == AG_OK)
        return location;
    return (ag_location){.user_data = ag_lost_user_data(atlas, snapshot, sprite),
                         .flags = AG_LOCATION_GONE};
}

static void announce_upload(ag_atlas *atlas, const ag_item *item, uint64_t commit_ns)
{
    ag_owner *owner = &atlas->owner;
    ag_uses_set_standing(&atlas->uses, item->sprite, AG_OK);
    (*(item->kind == AG_ITEM_ADD ? &owner->totals.sprites_added
                                 : &owner->totals.sprites_updated))++;
    if (ag_uses_read(&atlas->uses, item->sprite) & AG_USE_EVICTABLE) {
        owner->has_evictables = true;
        owner->blanks_added += !item->width;
    }
    if (atlas->desc.observe)
        ag_emit(atlas, (ag_event){.kind = AG_EVENT_PLACED,
                                  .serial = item->request->serial,
                                  .sprite = item->sprite,
                                  .location = ag_last_location(
                                      atlas, ag_mapping_newest(atlas->mapping), item->sprite),
                                  .commit_ns = commit_ns});
}

void ag_succeed(ag_atlas *atlas, ag_request *request, const ag_snapshot *before, uint64_t commit_ns)
{
    AG_EACH_ITEM(item, request) {
        if (ag_item_uploads(item))
            announce_upload(atlas, item, commit_ns);
        if (item->kind != AG_ITEM_REMOVE)
            continue;
        atlas->owner.totals.sprites_removed++;
        ag_emit(atlas, (ag_event){.kind = AG_EVENT_REMOVED,
                                  .serial = request->serial,
                                  .sprite = item->sprite,
                                  .location = ag_last_location(atlas, before, item->sprite)});
    }
    conclude(atlas, request, AG_OK);
}

void ag_succeed_all(ag_atlas *atlas, ag_link *stage, const ag_snapshot *before, uint64_t commit_ns)
{
    AG_EACH_LINK(link, stage)
        ag_succeed(atlas, ag_request_in_stage(link), before, commit_ns);
}

static bool ends_sprite(const ag_item *item, ag_status status)
{
    return status == AG_OK ? item->kind == AG_ITEM_REMOVE
                           : item->kind == AG_ITEM_ADD && status != AG_DEVICE_LOST;
}

static void take_back(ag_atlas *atlas, const ag_item *item, ag_status status)
{
    if (item->kind == AG_ITEM_ADD)
        ag_uses_set_standing(&atlas->uses, item->sprite, status);
    if (item->kind == AG_ITEM_REMOVE) {
        ag_uses_set_flag(&atlas->uses, item->sprite, AG_USE_LEAVING, false);
        ag_record_return(atlas, item->sprite);
    }
    if (ends_sprite(item, status)) {
        ag_record_remove(atlas, item->sprite);
        ag_gate_drop_sprite(atlas->gate, item->sprite);
    }
}

void ag_fail(ag_atlas *atlas, ag_request *request, ag_status status)
{
    if (status == AG_DEVICE_LOST && !ag_remember_lost_adds(atlas, request))
        status = AG_OUT_OF_MEMORY;
    AG_EACH_ITEM(item, request)
        take_back(atlas, item, status);
    AG_EACH_ITEM(item, request) {
        /* An update that a newer one replaced has not been refused. */
        if (!ag_item_uploads(item) || (item->kind == AG_ITEM_UPDATE && status == AG_SUPERSEDED))
            continue;
        atlas->owner.totals.sprites_refused++;
        ag_emit(atlas, (ag_event){.kind = AG_EVENT_REFUSED,
                                  .status = status,
                                  .serial = request->serial,
                                  .sprite = item->sprite,
                                  .location.user_data = item->user_data});
    }
    conclude(atlas, request, status);
}

void ag_fail_all(ag_atlas *atlas, ag_link *stage, ag_status status)
{
    AG_EACH_LINK(link, stage)
        ag_fail(atlas, ag_request_in_stage(link), status);
}

void ag_update_ledger(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    ag_ledger *ledger = &atlas->ledger;
    ag_mutex_lock(&ledger->lock);
    for (ag_request *request = owner->concluded; request; request = request->next_concluded) {
        ag_ledger_close(ledger, request);
        AG_EACH_ITEM(item, request)
            if (ends_sprite(item, request->status))
                ag_keys_forget(&atlas->keys, item->sprite);
    }
    for (const ag_request *request = owner->spent; request; request = request->next_spent) {
        ledger->queued_changes -= request->uploads;
        ledger->queued_bytes -= request->bytes;
    }
    ag_keys_collect(&atlas->keys);
    uint64_t retired_bytes = atlas->mapping->retired_bytes + ag_keys_retired_bytes(&atlas->keys);
    bool changed = owner->concluded || owner->spent || retired_bytes < ledger->retired_bytes ||
                   ag_device_is_lost(atlas);
    ledger->retired_bytes = retired_bytes;
    ag_mutex_unlock(&ledger->lock);
    if (changed)
        ag_cond_broadcast(&ledger->changed);

    owner->concluded = NULL;
    while (owner->spent) {
        ag_request *request = owner->spent;
        owner->spent = request->next_spent;
        ag_request_free(request, &atlas->heap);
    }
}
