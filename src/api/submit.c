/* The calls that change an atlas. Each takes its share of the queue, copies its pixels without a
 * lock, and is then accepted whole or not at all under the ledger's. */
#include "api/api.h"
#include "api/changes.h"

#include "platform/clock.h"
#include "pump/owners.h"

/* Where a caller wants its answers. All may be NULL, and are written before the owner has the
 * request. */
typedef struct results {
    ag_change *changes;
    ag_sprite *sprite; /* of a lone change */
    ag_serial *serial;
} results;

static void give_sprite(results to, size_t at, ag_sprite sprite)
{
    if (to.changes)
        to.changes[at].sprite = sprite;
    if (to.sprite)
        *to.sprite = sprite;
}

static void give_serial(results to, ag_serial serial)
{
    if (to.serial)
        *to.serial = serial;
}

static ag_status push_back(const ag_atlas *atlas, const ag_changes *changes)
{
    const ag_ledger *ledger = &atlas->shared.ledger;
    const ag_atlas_desc *desc = &atlas->shared.settings.desc;
    if (ag_atlas_is_lost(atlas))
        return AG_DEVICE_LOST;
    if (ledger->retired_bytes >= desc->max_retired_bytes)
        return AG_BACKLOG;
    bool too_many = ledger->queued_changes + changes->uploads > desc->max_queued_changes;
    bool too_much = ledger->queued_bytes + changes->bytes > desc->max_queued_bytes;
    return ledger->queued_changes && (too_many || too_much) ? AG_QUEUE_FULL : AG_OK;
}

/* With the ledger locked. */
static ag_status join_queue(ag_atlas *atlas, const ag_changes *changes)
{
    uint64_t deadline = changes->timeout_ns ? ag_deadline_in(changes->timeout_ns) : 0;
    ag_status status;
    for (bool more = changes->timeout_ns;
         (status = push_back(atlas, changes)) != AG_OK && status != AG_DEVICE_LOST && more;)
        more = ag_await_ledger(atlas, deadline);
    if (status == AG_OK) {
        atlas->shared.ledger.queued_changes += changes->uploads;
        atlas->shared.ledger.queued_bytes += changes->bytes;
    }
    return status;
}

/* With the ledger locked. A dozing owner would let a loader fill the rest. */
static bool queue_is_half_full(const ag_shared *shared)
{
    return shared->ledger.queued_changes > shared->settings.desc.max_queued_changes / 2 ||
           shared->ledger.queued_bytes > shared->settings.desc.max_queued_bytes / 2;
}

static void leave_queue(ag_ledger *ledger, const ag_changes *changes)
{
    ledger->queued_changes -= changes->uploads;
    ledger->queued_bytes -= changes->bytes;
    ag_ledger_wake_sleepers(ledger);
}

static ag_status make_handle(ag_atlas *atlas, ag_item *item)
{
    ag_shared *shared = &atlas->shared;
    ag_status status = ag_gate_make_sprite(atlas->gate, &item->sprite);
    if (status == AG_LIMIT)
        return AG_REFUSE(ag_logger_of(atlas), status, "the atlas has AG_MAX_SPRITES sprites");
    if (status != AG_OK)
        return status;
    bool reserved =
        ag_uses_reserve(&shared->uses, &shared->heap, item->sprite) &&
        (!item->key.size || ag_keys_reserve(&shared->keys, item->request->count, item->sprite));
    return reserved ? AG_OK : AG_OUT_OF_MEMORY;
}

/* All that can fail. Touching a sprite keeps it from being evicted before the owner has taken the
 * request in; see ag_take_requests(). The lock keeps the words from being trimmed. */
static ag_status reserve(ag_atlas *atlas, ag_request *request)
{
    AG_EACH_ITEM(item, request)
        if (item->kind != AG_ITEM_ADD &&
            !ag_use_is_alive(ag_uses_touch_in_section(&atlas->shared.uses, item->sprite)))
            return AG_STALE_HANDLE;
    ag_status status = ag_ledger_reserve(&atlas->shared.ledger) ? AG_OK : AG_OUT_OF_MEMORY;
    AG_EACH_ITEM(item, request)
        if (item->kind == AG_ITEM_ADD && status == AG_OK)
            status = make_handle(atlas, item);
    AG_EACH_ITEM(item, request)
        if (item->kind == AG_ITEM_ADD && status != AG_OK && item->sprite.bits)
            ag_gate_drop_sprite(atlas->gate, item->sprite);
    return status;
}

static void start_sprite(ag_atlas *atlas, ag_item *item)
{
    ag_shared *shared = &atlas->shared;
    ag_request *request = item->request;
    ag_sprite made = item->sprite;
    ag_serial unused;
    if (request->count > 1 &&
        ag_key_find_same(&shared->keys, &shared->uses, &item->key, &item->sprite, &unused)) {
        ag_count_add(shared, item->sprite);
        ag_gate_drop_sprite(atlas->gate, made);
        ag_key_free(&shared->heap, &item->key);
        request->area -= (uint64_t)item->width * item->height;
        item->kind = AG_ITEM_NOTHING;
        item->width = item->height = 0;
        return;
    }
    ag_uses_start(&shared->uses, made,
                  (item->flags & AG_SPRITE_EVICTABLE ? AG_USE_EVICTABLE : 0) |
                      (item->flags & AG_SPRITE_PINNED ? AG_USE_PINNED : 0) |
                      ag_use_for_gutter(item->flags));
    if (item->key.size)
        ag_keys_insert(&shared->keys, &item->key, made, request->serial);
}

/* With the ledger locked. Removes come first, so that a group can give a removed sprite's key to a
 * new one. */
static ag_status accept(ag_atlas *atlas, ag_request *request, results to)
{
    ag_shared *shared = &atlas->shared;
    ag_status status = reserve(atlas, request);
    if (status != AG_OK)
        return status;
    request->frame = shared->uses.frame;
    ag_ledger_submit(&shared->ledger, request);
    give_serial(to, request->serial);
    AG_EACH_ITEM(item, request) {
        if (item->kind == AG_ITEM_REMOVE && shared->keys.counted)
            ag_count_remove(shared, item);
        if (item->kind == AG_ITEM_REMOVE)
            ag_uses_set_flag(&shared->uses, item->sprite, AG_USE_LEAVING, true);
        if (ag_item_surely_removes(item))
            ag_keys_forget(&shared->keys, item->sprite);
    }
    for (size_t at = 0; request->uploads && at < request->count; at++) {
        if (request->items[at].kind == AG_ITEM_ADD)
            start_sprite(atlas, &request->items[at]);
        give_sprite(to, at, request->items[at].sprite);
    }
    return AG_OK;
}

/* With the ledger locked. The outcome of a sprite's add is not kept for ever, so for one that has
 * been there for long the caller gets a new serial that has succeeded. */
static ag_status give_found(ag_atlas *atlas, ag_sprite sprite, ag_serial serial, results to)
{
    ag_ledger *ledger = &atlas->shared.ledger;
    if (to.serial && ag_ledger_is_fading(ledger, serial) &&
        ag_use_standing(ag_uses_read(&atlas->shared.uses, sprite)) == AG_OK) {
        if (!ag_ledger_reserve(ledger))
            return AG_OUT_OF_MEMORY;
        serial = ag_ledger_skip(ledger);
    }
    ag_count_add(&atlas->shared, sprite);
    give_sprite(to, 0, sprite);
    give_serial(to, serial);
    return AG_OK;
}

/* `*queued` stays false if the changes were refused, or if another thread has added their key. */
static ag_status queue(ag_atlas *atlas, const ag_changes *changes, results to, bool *queued)
{
    ag_shared *shared = &atlas->shared;
    ag_ledger *ledger = &shared->ledger;
    size_t size = ag_request_bytes(changes);
    if (!size)
        return AG_OUT_OF_MEMORY;
    ag_mutex_lock(&ledger->lock);
    ag_status status = changes->uploads ? join_queue(atlas, changes) : AG_OK;
    ag_request *request = status == AG_OK ? ag_recycler_take(&ledger->recycler, &size) : NULL;
    ag_mutex_unlock(&ledger->lock);
    if (status != AG_OK)
        return status;

    request = AG_OR(request, ag_alloc(&shared->heap, size));
    bool filled =
        request && ag_fill_request(request, size, &shared->settings, &shared->heap, changes);
    ag_sprite found;
    ag_serial serial;
    ag_mutex_lock(&ledger->lock);
    if (!filled)
        status = AG_OUT_OF_MEMORY;
    else if (request->count == 1 && request->items->key.size &&
             ag_key_find_same(&shared->keys, &shared->uses, &request->items->key, &found, &serial))
        status = give_found(atlas, found, serial, to);
    else
        *queued = (status = accept(atlas, request, to)) == AG_OK;
    if (!*queued)
        leave_queue(ledger, changes);
    else if (changes->heals)
        ag_count_add(shared, changes->items->sprite);
    bool is_urgent = queue_is_half_full(shared);
    ag_mutex_unlock(&ledger->lock);

    if (*queued && is_urgent) {
        ag_call_owner_now(atlas);
    } else if (*queued) {
        ag_call_owner(atlas);
    } else if (request) {
        ag_free_request_keys(request, &shared->heap);
        ag_free(&shared->heap, request, size);
    }
    return status;
}

/* Before the queue can push back, which would hide the cause. */
static ag_status queue_if_alive(ag_atlas *atlas, const ag_changes *changes, results to,
                                bool *queued)
{
    for (size_t at = 0; at < changes->count; at++)
        if (changes->items[at].sprite.bits &&
            !ag_use_is_alive(ag_uses_read(&atlas->shared.uses, changes->items[at].sprite)))
            return AG_STALE_HANDLE;
    return queue(atlas, changes, to, queued);
}

static ag_status heal(ag_atlas *atlas, ag_changes changes, results to, bool *queued)
{
    changes.heals = true;
    return queue(atlas, &changes, to, queued);
}

/* The lock decides between an add and the last owner's remove. */
static ag_status give_if_alive(ag_atlas *atlas, ag_sprite sprite, ag_serial serial, results to)
{
    ag_shared *shared = &atlas->shared;
    ag_mutex_lock(&shared->ledger.lock);
    ag_status status = ag_use_is_alive(ag_uses_read(&shared->uses, sprite))
                           ? give_found(atlas, sprite, serial, to)
                           : AG_STALE_HANDLE;
    ag_mutex_unlock(&shared->ledger.lock);
    return status;
}

/* Most keyed adds find their key, and need neither the lock nor a copy of their pixels. One that
 * finds a lost sprite becomes its update, so a cache that adds by key heals by itself. */
static ag_status add_by_key(ag_atlas *atlas, const ag_changes *changes, results to, bool *queued)
{
    ag_shared *shared = &atlas->shared;
    ag_known_change *change = changes->items;
    ag_serial serial;
    ag_status status;
    /* Again if that sprite has been removed meanwhile. */
    do {
        change->sprite = (ag_sprite){0};
        if (ag_atlas_is_lost(atlas) ||
            !ag_keys_find(&shared->keys, &shared->uses, change->desc.key, change->desc.key_size,
                          &change->sprite, &serial))
            return queue(atlas, changes, to, queued);
        if (ag_use_standing(ag_uses_read(&shared->uses, change->sprite)) == AG_DEVICE_LOST) {
            status = heal(atlas, *changes, to, queued);
        } else if (shared->keys.counted ||
                   (to.serial && ag_ledger_is_fading(&shared->ledger, serial))) {
            status = give_if_alive(atlas, change->sprite, serial, to);
        } else {
            give_sprite(to, 0, change->sprite);
            give_serial(to, serial);
            return AG_OK;
        }
    } while (status == AG_STALE_HANDLE);
    return status;
}

static void release_pixels(const ag_changes *changes, bool queued)
{
    for (const ag_known_change *change = changes->items; change < changes->items + changes->count;
         change++) {
        const ag_sprite_desc *desc = &change->desc;
        if (change->uploads && desc->release && !(queued && desc->flags & AG_SPRITE_BORROW_PIXELS))
            desc->release(desc->release_user);
    }
}

static ag_status apply(ag_atlas *atlas, const ag_change *given, ag_changes changes, results to)
{
    ag_shared *shared = &atlas->shared;
    ag_status status = ag_read_changes(&shared->settings, &shared->heap, given, &changes);
    if (status == AG_OK && (changes.imports || changes.patches))
        status = ag_check_backend_can(shared, changes.imports, changes.patches);
    if (status == AG_OK && changes.timeout_ns)
        status = ag_check_may_wait(atlas);
    if (status != AG_OK)
        return status;
    bool queued = false;
    bool by_key = changes.count == 1 && !changes.items->sprite.bits && changes.items->desc.key_size;
    status = by_key ? add_by_key(atlas, &changes, to, &queued)
                    : queue_if_alive(atlas, &changes, to, &queued);
    if (status == AG_OK)
        release_pixels(&changes, queued);
    return status;
}

static ag_status apply_one(ag_atlas *atlas, ag_change change, results to)
{
    ag_known_change known;
    return apply(atlas, &change, (ag_changes){.items = &known, .count = 1}, to);
}

static ag_status apply_group(ag_atlas *atlas, ag_change *changes, size_t count, results to)
{
    const ag_logger *logger = ag_logger_of(atlas);
    if (!count)
        return AG_REFUSE(logger, AG_EMPTY_PLAN, "the group has no changes");
    if (!changes)
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "the group's changes are NULL");
    if (count > AG_MAX_GROUP)
        return AG_REFUSE(logger, AG_LIMIT, "%zu changes are past AG_MAX_GROUP", count);
    if (count == 1)
        return apply_one(atlas, *changes, to);
    ag_known_change *known = ag_alloc(&atlas->shared.heap, count * sizeof *known);
    ag_status status = known
                           ? apply(atlas, changes, (ag_changes){.items = known, .count = count}, to)
                           : AG_OUT_OF_MEMORY;
    ag_free(&atlas->shared.heap, known, count * sizeof *known);
    return status;
}

enum { TRIMS = AG_SPRITE_EVICTABLE }; /* the flag of a compaction that evicts */

/* For a request without pixels: a lone remove or pin, or, with no item, a compaction. */
static ag_status submit_plain(ag_atlas *atlas, ag_item_kind kind, ag_sprite sprite, uint32_t flags,
                              ag_serial *serial)
{
    ag_shared *shared = &atlas->shared;
    size_t size = sizeof(ag_request) + sizeof(ag_item);
    ag_status status = AG_OUT_OF_MEMORY;
    ag_mutex_lock(&shared->ledger.lock);
    ag_request *request = ag_recycler_take(&shared->ledger.recycler, &size);
    request = AG_OR(request, ag_alloc(&shared->heap, size));
    if (request) {
        *request =
            (ag_request){.count = kind != AG_ITEM_NOTHING, .trims = flags & TRIMS, .size = size};
        *request->items =
            (ag_item){.request = request, .sprite = sprite, .kind = kind, .flags = flags};
        status = accept(atlas, request, (results){.serial = serial});
    }
    ag_mutex_unlock(&shared->ledger.lock);
    if (status != AG_OK)
        ag_free(&shared->heap, request, size);
    else if (kind == AG_ITEM_NOTHING)
        ag_call_owner_now(atlas);
    else
        ag_call_owner(atlas);
    return status;
}

/* A call that fails has released nothing, so its results can still be written. */
static ag_status answer(ag_status status, results to)
{
    if (status != AG_OK) {
        give_serial(to, 0);
        if (to.sprite)
            *to.sprite = (ag_sprite){0};
    }
    return status;
}

ag_status ag_atlas_apply(ag_atlas *atlas, ag_change *changes, size_t count, ag_serial *serial)
{
    results to = {.changes = changes, .serial = serial};
    return answer(atlas ? apply_group(atlas, changes, count, to) : AG_BAD_ARGUMENT, to);
}

ag_status ag_atlas_add(ag_atlas *atlas, const ag_sprite_desc *desc, ag_sprite *sprite,
                       ag_serial *serial)
{
    results to = {.sprite = sprite, .serial = serial};
    return answer(atlas ? apply_one(atlas, (ag_change){.desc = desc}, to) : AG_BAD_ARGUMENT, to);
}

ag_status ag_atlas_update(ag_atlas *atlas, ag_sprite sprite, const ag_sprite_desc *desc,
                          ag_serial *serial)
{
    results to = {.serial = serial};
    if (!atlas || !desc || !sprite.bits)
        return answer(atlas && desc ? AG_STALE_HANDLE : AG_BAD_ARGUMENT, to);
    return answer(apply_one(atlas, (ag_change){sprite, desc}, to), to);
}

ag_status ag_atlas_remove(ag_atlas *atlas, ag_sprite sprite, ag_serial *serial)
{
    return answer(atlas ? submit_plain(atlas, AG_ITEM_REMOVE, sprite, 0, serial) : AG_BAD_ARGUMENT,
                  (results){.serial = serial});
}

ag_status ag_atlas_pin(ag_atlas *atlas, ag_sprite sprite, bool pinned, ag_serial *serial)
{
    uint32_t flags = pinned ? AG_SPRITE_PINNED : 0;
    return answer(atlas ? submit_plain(atlas, AG_ITEM_PIN, sprite, flags, serial) : AG_BAD_ARGUMENT,
                  (results){.serial = serial});
}

ag_status ag_atlas_compact(ag_atlas *atlas, ag_serial *serial)
{
    return answer(atlas ? submit_plain(atlas, AG_ITEM_NOTHING, (ag_sprite){0}, 0, serial)
                        : AG_BAD_ARGUMENT,
                  (results){.serial = serial});
}

ag_status ag_atlas_trim(ag_atlas *atlas, ag_serial *serial)
{
    return answer(atlas ? submit_plain(atlas, AG_ITEM_NOTHING, (ag_sprite){0}, TRIMS, serial)
                        : AG_BAD_ARGUMENT,
                  (results){.serial = serial});
}
