/* Taking requests and ticks in, and sending each request that is ready on its way. */
#include "pump/owners.h"
#include "pump/patching.h"
#include "pump/steps.h"
#include "space/tagging.h"

enum { TICKS_A_TRIM = 64 };

static void begin_frame(ag_pump *pump, uint64_t frame)
{
    ag_pace *pace = &pump->pace;
    pace->lately = AG_MAX(pace->this_frame, pace->lately - (pace->lately + 15) / 16);
    pace->this_frame = 0;
    pace->evictions /= 2;
    if (frame / TICKS_A_TRIM != pump->frame / TICKS_A_TRIM) {
        ag_order_trim(&pump->requests.order);
        if (!pace->lately && !pace->evictions)
            ag_free_scratch(pump);
    }
    ag_measure_frames(pump, frame - pump->frame);
    pump->totals.sprites_late += pump->retries.late;
    pump->retries.late = 0;
    pump->retries.due |= pump->retries.is_due_next_frame;
    pump->retries.is_due_next_frame = false;
    pump->frame = pump->shared->outbox.frame = frame;
    ag_layout_tick(pump->space.layout);
    ag_gate_trim(pump->space.gate);
    if (ag_page_grows(ag_pump_settings(pump)))
        ag_note_growth(pump);
}

static void take_tag(ag_pump *pump, ag_item *item)
{
    if (item->kind == AG_ITEM_ADD)
        ag_space_tag(&pump->space, AG_SPRITE_SLOT(item->sprite), item->tag);
    item->spot = (ag_layout_spot){0};
}

static void take_request(ag_pump *pump, ag_request *request)
{
    if (request->frame > pump->frame)
        begin_frame(pump, request->frame);
    pump->pace.this_frame += request->count;
    if (pump->recording.writer.write)
        ag_record_request(pump, request);
    request->due = request->serial;
    AG_EACH_ITEM(item, request) {
        pump->has_pins |= (item->flags & AG_SPRITE_PINNED) != 0;
        if (item->tag)
            take_tag(pump, item);
        ag_request *superseded = ag_requests_superseded_by(&pump->requests, item);
        if (superseded) {
            request->due = AG_MIN(request->due, superseded->due);
            ag_fail(pump, superseded, AG_SUPERSEDED);
        }
    }
    ag_requests_admit(&pump->requests, request);
    /* While it is in the cache. */
    ag_dispatch_ready(pump);
}

/* A request is touched and submitted under the ledger's lock. So once the frame has been read under
 * that lock, a later request will mark its sprites with that frame or a later one, which eviction
 * spares. */
bool ag_take_requests(ag_pump *pump)
{
    ag_shared *shared = pump->shared;
    ag_spare_block *surplus = NULL;
    ag_link submitted;
    ag_list_init(&submitted);
    ag_mutex_lock(&shared->ledger.lock);
    ag_list_append_all(&submitted, &shared->ledger.submitted);
    uint64_t frame = shared->uses.frame;
    bool ticked = frame != pump->frame;
    if (ticked) {
        ag_keys_collect(&shared->keys);
        ag_keys_trim(&shared->keys);
        ag_keys_trim_uses(&shared->keys, &shared->uses, &pump->space.mapping->handles);
        ag_recycler_tick(&shared->ledger.recycler, &surplus);
    }
    ag_mutex_unlock(&shared->ledger.lock);
    ag_free_spare_blocks(&shared->heap, surplus);

    AG_EACH_LINK(link, &submitted)
        take_request(pump, ag_request_of(link));
    if (frame != pump->frame)
        begin_frame(pump, frame);
    ag_record_frames(pump, frame);
    return ticked;
}

/* A sprite's add may have failed while a later change waited. Its remove has nothing left to do. */
static bool names_live_sprites(ag_pump *pump, ag_request *request)
{
    AG_EACH_ITEM(item, request) {
        if (item->kind == AG_ITEM_NOTHING || item->kind == AG_ITEM_ADD ||
            ag_handles_is_alive(&pump->space.mapping->handles, item->sprite))
            continue;
        if (item->kind != AG_ITEM_REMOVE && item->kind != AG_ITEM_DISOWN)
            return false;
        item->kind = AG_ITEM_NOTHING;
    }
    return true;
}

static void pin(ag_pump *pump, ag_request *request)
{
    const ag_item *item = &request->items[0];
    bool pinned = item->flags & AG_SPRITE_PINNED;
    ag_uses_set_flag(&pump->shared->uses, item->sprite, AG_USE_PINNED, pinned);
    if (pinned)
        ag_gate_withdraw_move(pump->space.gate, item->sprite);
    ag_settle_slot(pump, AG_SPRITE_SLOT(item->sprite));
    pump->eviction.needs.is_settled = false;
    ag_succeed(pump, request, NULL, 0);
}

ag_status ag_check_backend_can(const ag_shared *shared, bool import, bool patch)
{
    const ag_settings *settings = &shared->settings;
    if (import && !shared->outbox.imports && !ag_device_is_lost(&shared->outbox))
        return AG_REFUSE(&settings->logger, AG_UNSUPPORTED,
                         "a sprite has a `texture`, but the back end lacks AG_BACKEND_IMPORTS");
    if (patch && shared->outbox.copy_mode == AG_COPY_NEVER)
        return AG_REFUSE(&settings->logger, AG_UNSUPPORTED,
                         "a patch needs a copy, but the back end has AG_COPY_NEVER");
    if (patch && shared->outbox.copy_mode == AG_COPY_BETWEEN_PAGES &&
        (settings->desc.max_pages == 1 || ag_page_grows(settings)))
        return AG_REFUSE(&settings->logger, AG_UNSUPPORTED,
                         "with AG_COPY_BETWEEN_PAGES a patch needs several pages of a fixed size");
    return AG_OK;
}

void ag_dispatch_ready(ag_pump *pump)
{
    ag_requests *requests = &pump->requests;
    for (ag_request *request; (request = ag_requests_first(requests, AG_READY));) {
        if (request->disowns)
            ag_find_last_owners(pump, request);
        if (!names_live_sprites(pump, request))
            ag_fail(pump, request, AG_STALE_HANDLE);
        else if ((request->uploads || !request->count) && ag_pump_is_lost(pump))
            ag_fail(pump, request, AG_DEVICE_LOST);
        else if ((request->imports || request->patches) &&
                 ag_check_backend_can(pump->shared, request->imports, request->patches) != AG_OK)
            ag_fail(pump, request, AG_UNSUPPORTED); /* the atlas has recovered with another */
        else if (request->patches)
            ag_dispatch_patches(pump, request);
        else if (!request->count)
            ag_begin_compaction(pump, request);
        else if (request->items[0].kind == AG_ITEM_PIN)
            pin(pump, request);
        else
            ag_requests_set_state(requests, request, request->uploads ? AG_PLACING : AG_REMOVING);
    }
}
