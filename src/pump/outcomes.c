/* How a request ends. Its sprites' standing changes, then the observer hears, and only then the
 * ledger: whoever has waited for an outcome finds all of it done. */
#include "pump/owners.h"
#include "pump/steps.h"
#include "space/tagging.h"

void ag_end_wait(ag_pump *pump, ag_request *request, bool is_placed)
{
    ag_eviction *eviction = &pump->eviction;
    if (is_placed && request->wait.first_frame == (uint32_t)pump->frame)
        pump->retries.late -= request->uploads;
    eviction->headroom.for_waiting -= request->wait.area_to_free;
    for (size_t at = 0; request->wait.was_searched && at < AG_MOST_NEEDS; at++)
        if (eviction->needs.waiting[at] == request)
            eviction->needs.waiting[at] = NULL;
    request->wait = (ag_wait){0};
}

static void conclude(ag_pump *pump, ag_request *request, ag_status status)
{
    if (request->disowns)
        ag_settle_owners(pump, request, status);
    if (request->wait.has_begun)
        ag_end_wait(pump, request, false);
    ag_requests_conclude(&pump->requests, request, status);
    pump->has_news = true;
    if (ag_is_observed(pump))
        ag_tell_observer(
            ag_pump_settings(pump),
            &(ag_event){.kind = AG_EVENT_DONE, .status = status, .serial = request->serial});
    if (request->state == AG_FINISHED)
        ag_request_return_pixels(request);
}

static uint64_t lost_user_data(const ag_pump *pump, const ag_snapshot *snapshot, ag_sprite sprite)
{
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    const ag_record *hidden = slot < snapshot->slot_count ? ag_record_of(snapshot, slot) : NULL;
    if (hidden && hidden->stamp >> 1 == ag_sprite_generation(sprite))
        return hidden->user_data;
    const ag_chunks *kept = &pump->lost_user_data;
    return slot < ag_chunks_count(kept) ? *(uint64_t *)ag_chunks_at(kept, slot, sizeof(uint64_t))
                                        : 0;
}

/* Keeps what no snapshot has of a request's adds, so that they can live on as lost sprites. */
static bool keep_user_data(ag_pump *pump, ag_request *request)
{
    ag_chunks *kept = &pump->lost_user_data;
    AG_EACH_ITEM(item, request) {
        uint32_t slot = AG_SPRITE_SLOT(item->sprite);
        if (item->kind != AG_ITEM_ADD)
            continue;
        if (!ag_chunks_reserve(kept, &pump->shared->heap, slot + 1, sizeof(uint64_t)))
            return false;
        *(uint64_t *)ag_chunks_at(kept, slot, sizeof(uint64_t)) = item->user_data;
    }
    return true;
}

ag_location ag_last_location(const ag_pump *pump, const ag_snapshot *snapshot, ag_sprite sprite)
{
    ag_location location;
    if (ag_snapshot_lookup(snapshot, sprite, &location) == AG_OK)
        return location;
    return (ag_location){.user_data = lost_user_data(pump, snapshot, sprite),
                         .flags = AG_LOCATION_GONE};
}

void ag_announce_move(const ag_pump *pump, uint32_t slot, uint64_t commit_ns)
{
    ag_placement now;
    if (!ag_gate_inspect(pump->space.gate, slot, &now))
        return;
    const ag_snapshot *newest = ag_mapping_newest(pump->space.mapping);
    ag_tell_observer(ag_pump_settings(pump),
                     &(ag_event){.kind = AG_EVENT_MOVED,
                                 .sprite = now.sprite,
                                 .location = ag_last_location(pump, newest, now.sprite),
                                 .commit_ns = commit_ns});
}

static void announce_change(const ag_pump *pump, const ag_item *item, const ag_snapshot *before,
                            uint64_t commit_ns)
{
    bool uploads = ag_item_uploads(item);
    const ag_snapshot *showing = uploads ? ag_mapping_newest(pump->space.mapping) : before;
    ag_tell_observer(ag_pump_settings(pump),
                     &(ag_event){.kind = uploads ? AG_EVENT_PLACED : AG_EVENT_REMOVED,
                                 .serial = item->request->serial,
                                 .sprite = item->sprite,
                                 .location = ag_last_location(pump, showing, item->sprite),
                                 .commit_ns = uploads ? commit_ns : 0});
}

static void count_upload(ag_pump *pump, const ag_item *item)
{
    ag_uses *uses = &pump->shared->uses;
    bool adds = item->kind == AG_ITEM_ADD;
    ag_uses_set_standing(uses, item->sprite, AG_OK);
    (*(adds ? &pump->totals.sprites_added : &pump->totals.sprites_updated))++;
    if (ag_item_patches(item))
        return;
    ag_use use = adds ? 0 : ag_uses_read(uses, item->sprite);
    if (!adds && (use & AG_USE_GUTTER) != ag_use_for_gutter(item->flags)) {
        ag_uses_set_flag(uses, item->sprite, AG_USE_GUTTER, false);
        ag_uses_set_flag(uses, item->sprite, ag_use_for_gutter(item->flags), true);
    }
    if (adds ? item->flags & AG_SPRITE_EVICTABLE : use & AG_USE_EVICTABLE) {
        pump->eviction.has_evictables = true;
        pump->eviction.expiry.blanks_added += !item->width;
    }
}

void ag_succeed(ag_pump *pump, ag_request *request, const ag_snapshot *before, uint64_t commit_ns)
{
    AG_EACH_ITEM(item, request) {
        if (ag_item_uploads(item)) {
            count_upload(pump, item);
        } else if (item->kind == AG_ITEM_REMOVE) {
            pump->totals.sprites_removed++;
            ag_space_untag(&pump->space, item->sprite);
        } else {
            continue;
        }
        if (ag_is_observed(pump))
            announce_change(pump, item, before, commit_ns);
    }
    conclude(pump, request, AG_OK);
}

static bool ends_sprite(const ag_item *item, ag_status status)
{
    return status == AG_OK ? item->kind == AG_ITEM_REMOVE
                           : item->kind == AG_ITEM_ADD && status != AG_DEVICE_LOST;
}

static void take_back(ag_pump *pump, const ag_item *item, ag_status status)
{
    ag_uses *uses = &pump->shared->uses;
    if (item->kind == AG_ITEM_ADD)
        ag_uses_set_standing(uses, item->sprite, status);
    if (item->kind == AG_ITEM_REMOVE) {
        ag_uses_set_flag(uses, item->sprite, AG_USE_LEAVING, false);
        ag_record_return(pump, item->sprite);
    }
    if (ends_sprite(item, status)) {
        ag_record_remove(pump, item->sprite);
        ag_space_untag(&pump->space, item->sprite);
        ag_gate_drop_sprite(pump->space.gate, item->sprite);
    }
}

void ag_fail(ag_pump *pump, ag_request *request, ag_status status)
{
    if (status == AG_DEVICE_LOST && !keep_user_data(pump, request))
        status = AG_OUT_OF_MEMORY;
    AG_EACH_ITEM(item, request)
        take_back(pump, item, status);
    AG_EACH_ITEM(item, request) {
        /* An update that a newer one replaced has not been refused. */
        if (!ag_item_uploads(item) || (item->kind == AG_ITEM_UPDATE && status == AG_SUPERSEDED))
            continue;
        pump->totals.sprites_refused++;
        ag_tell_observer(ag_pump_settings(pump),
                         &(ag_event){.kind = AG_EVENT_REFUSED,
                                     .status = status,
                                     .serial = request->serial,
                                     .sprite = item->sprite,
                                     .location.user_data = item->user_data});
    }
    conclude(pump, request, status);
}

void ag_fail_all(ag_pump *pump, ag_request_state state, ag_status status)
{
    for (ag_request *request; (request = ag_requests_first(&pump->requests, state));)
        ag_fail(pump, request, status);
}

/* Each returns whether there were any. */
static bool close_concluded(ag_pump *pump)
{
    ag_shared *shared = pump->shared;
    ag_request *first = ag_requests_take_concluded(&pump->requests);
    for (ag_request *request = first; request; request = request->next_concluded) {
        ag_ledger_close(&shared->ledger, request);
        /* A remove that could not fail gave up its key when it was accepted. */
        if (!request->uploads)
            continue;
        AG_EACH_ITEM(item, request)
            if (ends_sprite(item, request->status))
                ag_keys_forget(&shared->keys, item->sprite);
    }
    return first != NULL;
}

static bool recycle_finished(ag_pump *pump, ag_spare_block **surplus)
{
    ag_ledger *ledger = &pump->shared->ledger;
    ag_link finished;
    ag_requests_take_finished(&pump->requests, &finished);
    bool any = !ag_list_is_empty(&finished);
    AG_EACH_LINK(link, &finished) {
        ag_request *request = ag_request_of(link);
        ledger->queued_changes -= request->uploads;
        ledger->queued_bytes -= request->bytes;
        ag_recycler_give(&ledger->recycler, request, request->size, surplus);
    }
    return any;
}

void ag_update_ledger(ag_pump *pump)
{
    ag_shared *shared = pump->shared;
    ag_ledger *ledger = &shared->ledger;
    uint64_t retired_bytes = ag_mapping_take_census(pump->space.mapping).retired_bytes;
    /* Only the owner writes the ledger's count. */
    if (!pump->requests.first_concluded && !ag_requests_any(&pump->requests, AG_FINISHED) &&
        retired_bytes == ledger->retired_bytes && !ag_pump_is_lost(pump))
        return;
    ag_spare_block *surplus = NULL;
    ag_mutex_lock(&ledger->lock);
    bool changed = close_concluded(pump);
    changed |= recycle_finished(pump, &surplus);
    ag_keys_collect(&shared->keys);
    retired_bytes += ag_keys_retired_bytes(&shared->keys);
    if (changed || retired_bytes < ledger->retired_bytes || ag_pump_is_lost(pump))
        ag_ledger_wake_sleepers(ledger);
    ledger->retired_bytes = retired_bytes;
    ag_mutex_unlock(&ledger->lock);
    ag_free_spare_blocks(&shared->heap, surplus);
}
