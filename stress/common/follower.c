/* Following a mapping by its changes, both as a list and as the table for shaders. */
#include "common/checks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct followed_slot {
    ag_sprite sprite;
    ag_location location;
    ag_sprite buried; /* the slot's last sprite that was seen to be gone */
} followed_slot;

static bool is_visible(const ag_location *location)
{
    return location->flags & AG_LOCATION_VISIBLE;
}

static void learn(followed_slot *slot, const ag_sprite_info *change, const char *where)
{
    ag_sprite sprite = change->sprite;
    bool same = slot->sprite.bits == sprite.bits;
    if (is_visible(&change->location)) {
        REQUIRE(sprite.bits != slot->buried.bits, "%s: removed sprite %#" PRIx64 " came back",
                where, sprite.bits);
        picture before = picture_of(slot->location.user_data);
        picture now = picture_of(change->location.user_data);
        REQUIRE(!same || !is_visible(&slot->location) ||
                    (now.family == before.family && now.version >= before.version),
                "%s: sprite %#" PRIx64 " went back from version %u to %u", where, sprite.bits,
                before.version, now.version);
    }
    if (change->location.flags & AG_LOCATION_GONE)
        slot->buried = sprite;
    else if (!same)
        slot->buried = slot->sprite;
    slot->sprite = sprite;
    slot->location = change->location;
}

static void update_table(follower *cache, const ag_snapshot *snapshot)
{
    uint32_t needed = ag_snapshot_table_rows(snapshot), old_count = cache->row_count;
    cache->rows = grow(cache->rows, &cache->row_count, needed, sizeof(ag_table_row));
    cache->uploaded_rows = grow(cache->uploaded_rows, &old_count, needed, sizeof(ag_table_row));
    ag_row_range dirty[8];
    size_t ranges = 1 + random_below(COUNT_OF(dirty));
    SUCCEED(ag_snapshot_update_table(snapshot, cache->rows, cache->row_count, &cache->epoch, dirty,
                                     &ranges));
    for (const ag_row_range *range = dirty; range < dirty + ranges; range++)
        memcpy(&cache->uploaded_rows[range->first], &cache->rows[range->first],
               range->count * sizeof(ag_table_row));
}

static bool row_matches(const ag_table_row *row, const followed_slot *slot)
{
    const ag_location *at = &slot->location;
    uint64_t handle = (uint64_t)row->sprite_high << 32 | row->sprite_low;
    if (!is_visible(at))
        return !handle;
    return handle == slot->sprite.bits && row->page_index == at->page_index &&
           row->flags == at->flags && row->u0 == at->u0 && row->v0 == at->v0 && row->u1 == at->u1 &&
           row->v1 == at->v1;
}

void follower_catch_up(follower *cache, subject *target, const ag_snapshot *snapshot,
                       uint64_t digest)
{
    REQUIRE(ag_snapshot_epoch(snapshot) >= cache->epoch, "%s: the epoch went back", target->name);
    cache->slots = grow(cache->slots, &cache->slot_count, ag_snapshot_table_rows(snapshot),
                        sizeof(followed_slot));
    for (walk slots = {.snapshot = snapshot, .since = cache->epoch}; walk_on(&slots);)
        learn(&cache->slots[AG_SPRITE_SLOT(slots.info->sprite)], slots.info, target->name);
    update_table(cache, snapshot);
    for (uint32_t at = 0; at < cache->slot_count; at++) {
        const followed_slot *slot = &cache->slots[at];
        if (is_visible(&slot->location))
            digest -= digest_sprite(slot->sprite, &slot->location);
        REQUIRE(row_matches(&cache->uploaded_rows[at], slot),
                "%s: row %u of the shader table is out of date", target->name, at);
    }
    REQUIRE(!digest, "%s: the changes do not add up to epoch %" PRIu64, target->name, cache->epoch);
}

void follower_release(follower *cache)
{
    free(cache->slots);
    free(cache->rows);
    free(cache->uploaded_rows);
}
