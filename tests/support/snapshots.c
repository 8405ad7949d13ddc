#include "support/snapshots.h"

bool next_slot(slot_list *list)
{
    if (list->next == list->count) {
        size_t capacity = list->at_once ? list->at_once : COUNT_OF(list->batch);
        list->next = 0;
        list->count =
            ag_snapshot_changes(list->snapshot, list->since, &list->cursor, list->batch, capacity);
        REQUIRE(list->count <= capacity);
    }
    list->info = &list->batch[list->next++];
    return list->count;
}

ag_location locate(const ag_mapping *mapping, ag_sprite sprite)
{
    ag_location location;
    const ag_snapshot *snapshot = ag_read_begin(mapping);
    ag_status status = ag_snapshot_lookup(snapshot, sprite, &location);
    ag_read_end(snapshot);
    REQUIRE_ONE_OF(status, ONLY(AG_OK) | ONLY(AG_PENDING) | ONLY(AG_STALE_HANDLE));
    return location;
}

bool same_place(ag_location a, ag_location b)
{
    return a.page_id == b.page_id && !memcmp(&a.rect, &b.rect, sizeof a.rect);
}

static bool is_visible(const ag_sprite_info *info)
{
    return info->location.flags & AG_LOCATION_VISIBLE;
}

static void learn(follower *cache, const ag_sprite_info *change)
{
    uint32_t slot = AG_SPRITE_SLOT(change->sprite);
    REQUIRE(slot < cache->slot_count);
    ag_sprite_info *known = &cache->slots[slot];
    bool same = known->sprite.bits == change->sprite.bits;
    if (cache->sees_only_newest && is_visible(change))
        REQUIRE_THAT(change->sprite.bits != cache->last_gone[slot].bits,
                     "a removed sprite came back");
    if (cache->check_change && same && is_visible(known) && is_visible(change))
        cache->check_change(known, change);
    if (change->location.flags & AG_LOCATION_GONE)
        cache->last_gone[slot] = change->sprite;
    else if (!same)
        cache->last_gone[slot] = known->sprite;
    *known = *change;
}

static void upload_table(follower *cache, const ag_snapshot *snapshot)
{
    ag_row_range dirty[8];
    size_t capacity = rng_between(&cache->random, 1, COUNT_OF(dirty)), count = capacity;
    REQUIRE_OK(ag_snapshot_update_table(snapshot, cache->rows, cache->slot_count, &cache->epoch,
                                        dirty, &count));
    REQUIRE(cache->epoch == ag_snapshot_epoch(snapshot) && count <= capacity);
    uint32_t end = 0;
    for (const ag_row_range *range = dirty; range < dirty + count; range++) {
        REQUIRE(range->first >= end && range->count);
        end = range->first + range->count;
        REQUIRE(end <= cache->slot_count);
        memcpy(&cache->uploaded[range->first], &cache->rows[range->first],
               range->count * sizeof *cache->rows);
        cache->rows_uploaded += range->count;
    }
}

static bool row_shows(const ag_table_row *row, const ag_sprite_info *info)
{
    const ag_location *at = &info->location;
    uint64_t handle = (uint64_t)row->sprite_high << 32 | row->sprite_low;
    if (!is_visible(info))
        return !handle;
    return handle == info->sprite.bits && row->page_index == at->page_index &&
           row->flags == at->flags && row->u0 == at->u0 && row->v0 == at->v0 && row->u1 == at->u1 &&
           row->v1 == at->v1;
}

static void require_up_to_date(const follower *cache, const ag_snapshot *snapshot)
{
    size_t visible = 0;
    for (uint32_t slot = 0; slot < cache->slot_count; slot++) {
        REQUIRE_THAT(row_shows(&cache->uploaded[slot], &cache->slots[slot]),
                     "row %u of the shader table is out of date", slot);
        visible += is_visible(&cache->slots[slot]);
    }
    for (slot_list each = {.snapshot = snapshot}; next_slot(&each); visible--) {
        const ag_sprite_info *known = &cache->slots[AG_SPRITE_SLOT(each.info->sprite)];
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the UVs must match bit for bit */
        REQUIRE_THAT(!memcmp(known, each.info, sizeof *known), "the changes miss a sprite");
    }
    REQUIRE_THAT(!visible, "the changes miss a removal");
}

void follower_catch_up(follower *cache, const ag_snapshot *snapshot)
{
    uint32_t had = cache->slot_count, slots = cache->slot_count = ag_snapshot_table_rows(snapshot);
    REQUIRE(slots >= had && ag_snapshot_epoch(snapshot) >= cache->epoch);
    cache->slots = must_grow(cache->slots, had, slots, sizeof *cache->slots);
    cache->last_gone = must_grow(cache->last_gone, had, slots, sizeof *cache->last_gone);
    cache->rows = must_grow(cache->rows, had, slots, sizeof *cache->rows);
    cache->uploaded = must_grow(cache->uploaded, had, slots, sizeof *cache->uploaded);
    cache->changes = cache->rows_uploaded = 0;
    slot_list each = {.snapshot = snapshot, cache->epoch, rng_between(&cache->random, 1, 16)};
    for (; next_slot(&each); cache->changes++)
        learn(cache, each.info);
    REQUIRE(!cache->changes || cache->epoch < ag_snapshot_epoch(snapshot));
    upload_table(cache, snapshot);
    require_up_to_date(cache, snapshot);
}

void follower_release(follower *cache)
{
    free(cache->slots);
    free(cache->last_gone);
    free(cache->rows);
    free(cache->uploaded);
}
