/* Taking requests in, and keeping each sprite's changes in order.
 *
 * A sprite's changes form a chain, and a request is ready once each of its items is first in its
 * own. Chains are in the order of serials, so the oldest request is always ready. */
#include "service/service.h"

static bool is_lone_update(const ag_item *item)
{
    return item->kind == AG_ITEM_UPDATE && item->request->count == 1;
}

/* A group is never replaced, since its other changes would be lost. Nor does one with pixels
 * replace an update, since it could fail. */
static void supersede_waiting_update(ag_atlas *atlas, const ag_item *item)
{
    const ag_item *last = *ag_last_item(atlas, item->sprite);
    if (!last || !is_lone_update(last) || last->request->launched ||
        !(is_lone_update(item) || ag_item_surely_removes(item)))
        return;
    item->request->due = AG_MIN(item->request->due, last->request->due);
    ag_fail(atlas, last->request, AG_SUPERSEDED);
}

static void chain(ag_atlas *atlas, ag_item *item)
{
    ag_item **last = ag_last_item(atlas, item->sprite);
    item->earlier = *last;
    *last = item;
    if (!item->earlier)
        return;
    item->earlier->later = item;
    item->request->blockers++;
}

/* Nothing that a remove waits behind may go on waiting for room: that room may be what the remove
 * would free. Each request is marked once, so this takes constant time on average. */
static void mark_what_delays(ag_atlas *atlas, ag_request *remover)
{
    remover->next_delaying = NULL;
    for (ag_request *request = remover; request; request = request->next_delaying) {
        AG_EACH_ITEM(item, request) {
            ag_request *ahead = item->earlier ? item->earlier->request : NULL;
            if (!ahead || ahead->delays_remove)
                continue;
            ahead->delays_remove = atlas->owner.room_changed = true;
            ahead->next_delaying = request->next_delaying;
            request->next_delaying = ahead;
        }
    }
}

/* Returns the item that came after it. Does nothing to one that is in no chain. */
static ag_item *unchain(ag_atlas *atlas, ag_item *item)
{
    ag_item **last = ag_last_item(atlas, item->sprite);
    ag_item *earlier = item->earlier, *later = item->later;
    item->earlier = item->later = NULL;
    if (earlier)
        earlier->later = later;
    if (*last == item)
        *last = earlier;
    if (!later)
        return NULL;
    later->earlier = earlier;
    if (!earlier && --later->request->blockers == 0)
        ag_list_move_to_end(&atlas->owner.ready, &later->request->in_stage);
    return later;
}

static bool is_alive(const ag_atlas *atlas, const ag_item *item)
{
    return ag_handles_is_alive(&atlas->mapping->handles, item->sprite);
}

void ag_unblock_followers(ag_atlas *atlas, ag_request *request)
{
    AG_EACH_ITEM(item, request) {
        ag_item *later = unchain(atlas, item);
        /* Its slot may be another sprite's at any moment, who must not wait behind these. */
        while (later && !is_alive(atlas, item))
            later = unchain(atlas, later);
    }
}

/* A request is touched and queued under the ledger's lock. So once the frame has been read under
 * that lock, a request that is not in the inbox yet will mark its sprites with that frame or a
 * later one, which eviction spares. */
static void catch_up_with_ticks(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    if (owner->frame == atlas->uses.frame)
        return;
    ag_mutex_lock(&atlas->ledger.lock);
    owner->frame = atlas->uses.frame;
    ag_keys_trim(&atlas->keys);
    ag_keys_trim_uses(&atlas->keys, &atlas->uses, &atlas->mapping->handles);
    ag_mutex_unlock(&atlas->ledger.lock);
    owner->room_changed = true;
}

void ag_take_requests(ag_atlas *atlas)
{
    catch_up_with_ticks(atlas);
    for (ag_mpsc_node *node = ag_mpsc_take_all(&atlas->inbox); node; node = node->next) {
        ag_request *request = AG_CONTAINER(node, ag_request, in_inbox);
        ag_record_request(atlas, request);
        bool removes = false;
        AG_EACH_ITEM(item, request) {
            if (item->kind == AG_ITEM_NOTHING || !is_alive(atlas, item))
                continue;
            supersede_waiting_update(atlas, item);
            chain(atlas, item);
            removes |= item->kind == AG_ITEM_REMOVE;
        }
        if (removes)
            mark_what_delays(atlas, request);
        if (!request->blockers)
            ag_list_move_to_end(&atlas->owner.ready, &request->in_stage);
    }
    ag_record_frames(atlas, atlas->owner.frame);
}

/* A sprite's add may have failed while a later change waited. Its remove has nothing left to do. */
static bool names_live_sprites(ag_atlas *atlas, ag_request *request)
{
    AG_EACH_ITEM(item, request) {
        if (item->kind == AG_ITEM_NOTHING || is_alive(atlas, item))
            continue;
        if (item->kind != AG_ITEM_REMOVE)
            return false;
        item->kind = AG_ITEM_NOTHING;
    }
    return true;
}

static void pin(ag_atlas *atlas, ag_request *request)
{
    const ag_item *item = &request->items[0];
    bool pinned = item->flags & AG_SPRITE_PINNED;
    ag_uses_set_flag(&atlas->uses, item->sprite, AG_USE_PINNED, pinned);
    /* A growing page can leave nothing behind. */
    if (pinned && !atlas->owner.growth.destination)
        ag_gate_withdraw_move(atlas->gate, item->sprite);
    ag_refresh_block(atlas, AG_SPRITE_SLOT(item->sprite));
    ag_succeed(atlas, request, NULL, 0);
}

static void start_compaction(ag_atlas *atlas, ag_request *request)
{
    ag_owner *owner = &atlas->owner;
    owner->before_next_round = ag_await_space(atlas);
    owner->compaction_rounds = 0;
    ag_list_move_to_end(&owner->compactions, &request->in_stage);
}

void ag_dispatch_ready(ag_atlas *atlas)
{
    ag_owner *owner = &atlas->owner;
    for (ag_request *request; (request = ag_request_in_stage(ag_list_pop(&owner->ready)));) {
        if (!names_live_sprites(atlas, request))
            ag_fail(atlas, request, AG_STALE_HANDLE);
        else if ((request->uploads || !request->count) && ag_device_is_lost(atlas))
            ag_fail(atlas, request, AG_DEVICE_LOST);
        else if (!request->count)
            start_compaction(atlas, request);
        else if (request->items[0].kind == AG_ITEM_PIN)
            pin(atlas, request);
        else
            ag_list_move_to_end(request->uploads ? &owner->placeable : &owner->removals,
                                &request->in_stage);
    }
}
