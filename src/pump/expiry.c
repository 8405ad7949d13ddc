/* Eviction by age alone: past the host's limit, for ag_atlas_trim(), and of sprites without area,
 * which put no pressure on the cap and so are counted instead. */
#include "pump/steps.h"

enum {
    LEAST_SWEPT = 512,
    BLANKS_A_SWEEP = 4096,
    SWEEPS_AN_AGE = 8, /* at most */
    /* Of emptying the pools, which a host that goes on adding fills again. */
    MOST_SLICES = 1 << 16,
    SLICES_A_COMMIT = MOST_SLICES / 32,
};

_Static_assert(AG_MAX_AGE < AG_USE_OLDEST, "every age that can be set is exact");

void ag_begin_trim(ag_pump *pump)
{
    pump->eviction.expiry.is_asked_for = true;
    pump->eviction.expiry.slices_left = MOST_SLICES;
}

bool ag_trim_sweeps(const ag_pump *pump)
{
    const ag_expiry *expiry = &pump->eviction.expiry;
    return (expiry->is_asked_for || expiry->is_for_trim) && pump->eviction.has_evictables &&
           ag_requests_any(&pump->requests, AG_COMPACTING);
}

void ag_free_scratch(ag_pump *pump)
{
    ag_staging_release(&pump->jobs.staged);
    if (ag_upkeep_phase_of(&pump->upkeep) == AG_UPKEEP_IDLE)
        ag_planner_trim(pump->upkeep.planner);
}

bool ag_empty_pools(ag_pump *pump)
{
    ag_shared *shared = pump->shared;
    ag_expiry *expiry = &pump->eviction.expiry;
    if (!expiry->slices_left)
        return true;
    if (ag_upkeep_phase_of(&pump->upkeep) != AG_UPKEEP_IDLE)
        return false;
    ag_upkeep_release_lists(&pump->upkeep);
    ag_upkeep_release_lists(&pump->eviction.owners_upkeep);
    ag_drop_stock(pump);
    pump->eviction.needs = (ag_needs){0};
    ag_free_scratch(pump);
    ag_order_trim(&pump->requests.order);

    ag_spare_block *surplus = NULL;
    ag_mutex_lock(&shared->ledger.lock);
    bool has_more = ag_recycler_empty(&shared->ledger.recycler, &surplus);
    has_more |= ag_keys_trim(&shared->keys);
    has_more |= ag_keys_trim_uses(&shared->keys, &shared->uses, &pump->space.mapping->handles);
    ag_mutex_unlock(&shared->ledger.lock);
    ag_free_spare_blocks(&shared->heap, surplus);
    has_more |= ag_gate_empty_pools(pump->space.gate);
    uint32_t cost = expiry->epoch_at_slice == ag_space_epoch(&pump->space) ? 1 : SLICES_A_COMMIT;
    expiry->epoch_at_slice = ag_space_epoch(&pump->space);
    expiry->slices_left -= has_more ? AG_MIN(cost, expiry->slices_left) : expiry->slices_left;
    expiry->is_asked_for = false;
    return !expiry->slices_left;
}

static void begin_sweep(ag_pump *pump)
{
    ag_expiry *expiry = &pump->eviction.expiry;
    uint32_t max_age = (uint32_t)ag_pump_settings(pump)->desc.max_age;
    bool for_trim = expiry->is_asked_for;
    bool for_blanks =
        expiry->blanks_added >= BLANKS_A_SWEEP && pump->frame >= expiry->blank_frame + AG_IDLE_AGE;
    if (!for_trim && !for_blanks && !(max_age && pump->frame >= expiry->next_frame))
        return;
    ag_sweep *sweep = &pump->upkeep.sweep;
    /* The frame that is being made does not count: it may yet use the sprite. */
    *sweep = (ag_sweep){.age = for_trim ? AG_IDLE_AGE : max_age + (max_age != 0)};
    expiry->is_under_way = true;
    expiry->is_for_trim = for_trim;
    expiry->is_asked_for = false;
    expiry->began = pump->frame;
    if (!for_blanks)
        return;
    /* Those that have not been used since the sweep before. */
    sweep->blank_age = (uint32_t)AG_MIN(pump->frame - expiry->blank_frame, AG_USE_OLDEST);
    expiry->blank_frame = pump->frame;
    expiry->blanks_added = 0;
}

void ag_order_sweep(ag_pump *pump, ag_upkeep_order *order)
{
    const ag_expiry *expiry = &pump->eviction.expiry;
    if (!ag_may_evict(pump))
        return;
    if (!expiry->is_under_way || expiry->is_asked_for)
        begin_sweep(pump);
    if (expiry->is_under_way)
        order->sweeps = LEAST_SWEPT + ag_pump_pace(pump);
}

void ag_receive_sweep(ag_pump *pump)
{
    ag_expiry *expiry = &pump->eviction.expiry;
    ag_sweep *sweep = &pump->upkeep.sweep;
    const ag_victim_list *swept = &pump->upkeep.swept;
    size_t at = 0;
    while (at < swept->count && !ag_pump_is_lost(pump) && ag_evict_victim(pump, swept->items[at]))
        at++;
    ag_publish_evictions(pump);
    if (at < swept->count)
        sweep->next_slot = AG_SPRITE_SLOT(swept->items[at].sprite);
    /* To ask for memory over and over would not end the host's shortage of it. */
    if (expiry->is_for_trim && swept->capacity < pump->upkeep.order.sweeps) {
        expiry->is_under_way = expiry->is_for_trim = false;
        ag_fail_all(pump, AG_COMPACTING, AG_OUT_OF_MEMORY);
    }
    if (at < swept->count || !sweep->has_ended)
        return;
    uint64_t max_age = ag_pump_settings(pump)->desc.max_age;
    uint64_t left = max_age + 1 - AG_MIN(sweep->oldest_left, max_age);
    expiry->next_frame = expiry->began + AG_MAX(left, max_age / SWEEPS_AN_AGE);
    expiry->is_under_way = expiry->is_for_trim = false;
}
