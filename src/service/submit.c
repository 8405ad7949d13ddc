/* The calls that change an atlas. Each takes its share of the queue, copies its pixels without a
 * lock, and is then accepted whole or not at all under the ledger's. */
#include "service/prepare.h"
#include "service/service.h"

static ag_status push_back(const ag_atlas *atlas, const ag_load *load)
{
    const ag_ledger *ledger = &atlas->ledger;
    if (ag_device_is_lost(atlas))
        return AG_DEVICE_LOST;
    if (ledger->retired_bytes >= atlas->desc.max_retired_bytes)
        return AG_BACKLOG;
    bool too_many = ledger->queued_changes + load->uploads > atlas->desc.max_queued_changes;
    bool too_much = ledger->queued_bytes + load->bytes > atlas->desc.max_queued_bytes;
    return ledger->queued_changes && (too_many || too_much) ? AG_QUEUE_FULL : AG_OK;
}

static ag_status join_queue(ag_atlas *atlas, const ag_load *load)
{
    ag_ledger *ledger = &atlas->ledger;
    uint64_t deadline = load->timeout_ns ? ag_deadline_in(load->timeout_ns) : 0;
    ag_status status;
    ag_mutex_lock(&ledger->lock);
    for (bool more = load->timeout_ns;
         (status = push_back(atlas, load)) != AG_OK && status != AG_DEVICE_LOST && more;)
        more = ag_await_ledger(atlas, deadline);
    if (status == AG_OK) {
        ledger->queued_changes += load->uploads;
        ledger->queued_bytes += load->bytes;
    }
    ag_mutex_unlock(&ledger->lock);
    return status;
}

static void leave_queue(ag_atlas *atlas, const ag_load *load)
{
    ag_mutex_lock(&atlas->ledger.lock);
    atlas->ledger.queued_changes -= load->uploads;
    atlas->ledger.queued_bytes -= load->bytes;
    ag_mutex_unlock(&atlas->ledger.lock);
    ag_cond_broadcast(&atlas->ledger.changed);
}

static ag_status make_handle(ag_atlas *atlas, ag_item *item)
{
    ag_status status = ag_gate_make_sprite(atlas->gate, &item->sprite);
    if (status == AG_LIMIT)
        return AG_REFUSE(&atlas->logger, status, "the atlas has AG_MAX_SPRITES sprites");
    if (status != AG_OK)
        return status;
    bool reserved =
        ag_uses_reserve(&atlas->uses, &atlas->heap, item->sprite) &&
        ag_chunks_reserve(&atlas->last_items, &atlas->heap, AG_SPRITE_SLOT(item->sprite) + 1,
                          sizeof(ag_item *)) &&
        (!item->key.size || ag_keys_reserve(&atlas->keys, item->request->count, item->sprite));
    return reserved ? AG_OK : AG_OUT_OF_MEMORY;
}

/* All that can fail. Touching a sprite keeps it from being evicted before the owner has taken the
 * request in; see ag_take_requests(). */
static ag_status reserve(ag_atlas *atlas, ag_request *request)
{
    AG_EACH_ITEM(item, request)
        if (item->kind != AG_ITEM_ADD &&
            !ag_use_is_alive(ag_uses_touch(&atlas->uses, item->sprite)))
            return AG_STALE_HANDLE;
    ag_status status = AG_OK;
    AG_EACH_ITEM(item, request)
        if (item->kind == AG_ITEM_ADD && status == AG_OK)
            status = make_handle(atlas, item);
    AG_EACH_ITEM(item, request)
        if (item->kind == AG_ITEM_ADD && status != AG_OK && item->sprite.bits)
            ag_gate_drop_sprite(atlas->gate, item->sprite);
    return status;
}

static bool find_key(ag_atlas *atlas, const ag_key *key, ag_sprite *sprite, ag_serial *serial)
{
    return ag_key_find_same(&atlas->keys, &atlas->uses, key, sprite, serial);
}

static void start_sprite(ag_atlas *atlas, ag_item *item)
{
    ag_request *request = item->request;
    ag_sprite made = item->sprite;
    ag_serial unused;
    if (find_key(atlas, &item->key, &item->sprite, &unused)) {
        ag_gate_drop_sprite(atlas->gate, made);
        request->area -= (uint64_t)item->width * item->height;
        item->kind = AG_ITEM_NOTHING;
        item->width = item->height = 0;
        return;
    }
    ag_uses_start(&atlas->uses, made,
                  (item->flags & AG_SPRITE_EVICTABLE ? AG_USE_EVICTABLE : 0) |
                      (item->flags & AG_SPRITE_PINNED ? AG_USE_PINNED : 0));
    if (item->key.size)
        ag_keys_insert(&atlas->keys, &item->key, made, request->serial);
}

/* Removes come first, so that a group can give a removed sprite's key to a new one. */
static void accept(ag_atlas *atlas, ag_request *request, ag_change *changes)
{
    request->frame = atlas->uses.frame;
    ag_ledger_open(&atlas->ledger, request);
    AG_EACH_ITEM(item, request)
        if (item->kind == AG_ITEM_REMOVE)
            ag_uses_set_flag(&atlas->uses, item->sprite, AG_USE_LEAVING, true);
    for (size_t at = 0; changes && at < request->count; at++) {
        ag_item *item = &request->items[at];
        if (item->kind == AG_ITEM_ADD)
            start_sprite(atlas, item);
        changes[at].sprite = item->sprite;
        if (item->flags & AG_SPRITE_BORROW_PIXELS) {
            ag_sprite_desc desc = ag_known_desc(changes[at].desc);
            item->release = desc.release;
            item->release_user = desc.release_user;
        }
    }
}

/* Takes the request over. `*queued` stays false if it was refused, or if its key was there. */
static ag_status submit(ag_atlas *atlas, ag_request *request, ag_change *changes, ag_serial *serial,
                        bool *queued)
{
    if (!request)
        return AG_OUT_OF_MEMORY;
    ag_status status = AG_OK;
    ag_mutex_lock(&atlas->ledger.lock);
    bool found = request->count == 1 && changes &&
                 find_key(atlas, &request->items[0].key, &changes[0].sprite, serial);
    if (!found)
        status = reserve(atlas, request);
    *queued = !found && status == AG_OK;
    if (*queued) {
        accept(atlas, request, changes);
        *serial = request->serial;
        /* Under the lock, so that the owner gets requests in the order of their serials. */
        ag_mpsc_push(&atlas->inbox, &request->in_inbox);
    }
    ag_mutex_unlock(&atlas->ledger.lock);
    if (*queued)
        ag_summon_owner(atlas);
    else
        ag_request_free(request, &atlas->heap);
    return status;
}

/* Most keyed adds find their key, and need neither the lock nor a copy of their pixels. One that
 * finds a lost sprite becomes its update, so a cache that adds by key heals by itself. */
static bool is_there_already(ag_atlas *atlas, ag_change *change, ag_serial *serial)
{
    if (change->sprite.bits)
        return false;
    ag_sprite_desc desc = ag_known_desc(change->desc);
    return desc.key_size && !ag_device_is_lost(atlas) &&
           ag_keys_find(&atlas->keys, &atlas->uses, desc.key, desc.key_size, &change->sprite,
                        serial) &&
           ag_use_standing(ag_uses_read(&atlas->uses, change->sprite)) != AG_DEVICE_LOST;
}

static ag_status queue_changes(ag_atlas *atlas, ag_change *changes, size_t count,
                               const ag_load *load, ag_serial *serial, bool *queued)
{
    for (size_t at = 0; at < count; at++)
        if (changes[at].sprite.bits &&
            !ag_use_is_alive(ag_uses_read(&atlas->uses, changes[at].sprite)))
            return AG_STALE_HANDLE;
    ag_status status = load->uploads ? join_queue(atlas, load) : AG_OK;
    if (status != AG_OK)
        return status;
    ag_request *request = ag_prepare_request(atlas, changes, count);
    if (request) {
        request->uploads = load->uploads;
        request->bytes = load->bytes;
    }
    status = submit(atlas, request, changes, serial, queued);
    if (!*queued && load->uploads)
        leave_queue(atlas, load);
    return status;
}

static ag_status queue_lone_change(ag_atlas *atlas, ag_change *change, const ag_load *load,
                                   ag_serial *serial, bool *queued)
{
    ag_change attempt;
    ag_status status;
    /* Again if the lost sprite that an add found has been removed meanwhile. */
    do {
        attempt = *change;
        status = is_there_already(atlas, &attempt, serial)
                     ? AG_OK
                     : queue_changes(atlas, &attempt, 1, load, serial, queued);
    } while (status == AG_STALE_HANDLE && !change->sprite.bits);
    if (status == AG_OK)
        *change = attempt;
    return status;
}

static void hand_back_pixels(const ag_change *changes, size_t count, bool queued)
{
    for (size_t at = 0; at < count; at++) {
        ag_sprite_desc desc = ag_known_desc(changes[at].desc);
        if (desc.release && !(queued && desc.flags & AG_SPRITE_BORROW_PIXELS))
            desc.release(desc.release_user);
    }
}

static ag_status refuse_early(ag_status status, ag_serial *serial)
{
    if (serial)
        *serial = 0;
    return status;
}

ag_status ag_atlas_apply(ag_atlas *atlas, ag_change *changes, size_t count, ag_serial *serial)
{
    ag_load load;
    ag_status status = atlas ? ag_check_changes(atlas, changes, count, &load) : AG_BAD_ARGUMENT;
    if (status == AG_OK && load.timeout_ns)
        status = ag_check_may_wait(atlas);
    if (status != AG_OK)
        return refuse_early(status, serial);
    ag_serial given = 0;
    bool queued = false;
    status = count == 1 ? queue_lone_change(atlas, changes, &load, &given, &queued)
                        : queue_changes(atlas, changes, count, &load, &given, &queued);
    if (status == AG_OK && load.uploads)
        hand_back_pixels(changes, count, queued);
    if (serial)
        *serial = status == AG_OK ? given : 0;
    return status;
}

ag_status ag_atlas_add(ag_atlas *atlas, const ag_sprite_desc *desc, ag_sprite *sprite,
                       ag_serial *serial)
{
    ag_change change = {.desc = desc};
    ag_status status = ag_atlas_apply(atlas, &change, 1, serial);
    if (sprite)
        *sprite = change.sprite;
    return status;
}

ag_status ag_atlas_update(ag_atlas *atlas, ag_sprite sprite, const ag_sprite_desc *desc,
                          ag_serial *serial)
{
    if (!atlas || !desc || !sprite.bits)
        return refuse_early(atlas && desc ? AG_STALE_HANDLE : AG_BAD_ARGUMENT, serial);
    return ag_atlas_apply(atlas, &(ag_change){sprite, desc}, 1, serial);
}

ag_status ag_atlas_remove(ag_atlas *atlas, ag_sprite sprite, ag_serial *serial)
{
    if (atlas && !sprite.bits)
        return refuse_early(AG_STALE_HANDLE, serial);
    return ag_atlas_apply(atlas, &(ag_change){sprite, NULL}, 1, serial);
}

/* For a request that has no pixels: a pin, or, with no item, a compaction. */
static ag_status submit_plain(ag_atlas *atlas, const ag_item *item, ag_serial *serial)
{
    if (!atlas)
        return refuse_early(AG_BAD_ARGUMENT, serial);
    ag_request *request = ag_request_make(&atlas->heap, item ? 1 : 0);
    if (request && item) {
        request->items[0] = *item;
        request->items[0].request = request;
    }
    ag_serial given = 0;
    bool queued;
    ag_status status = submit(atlas, request, NULL, &given, &queued);
    if (serial)
        *serial = given;
    return status;
}

ag_status ag_atlas_pin(ag_atlas *atlas, ag_sprite sprite, bool pinned, ag_serial *serial)
{
    ag_item pin = {.sprite = sprite, .kind = AG_ITEM_PIN, .flags = pinned ? AG_SPRITE_PINNED : 0};
    return submit_plain(atlas, &pin, serial);
}

ag_status ag_atlas_compact(ag_atlas *atlas, ag_serial *serial)
{
    return submit_plain(atlas, NULL, serial);
}
