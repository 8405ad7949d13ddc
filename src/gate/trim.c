/* Giving memory back, a slice for each tick.
 *
 * Ticks are counted in periods, and what has not changed for a whole period has settled. While the
 * tree is mostly empty, a sweep over it drops the settled leaves that hold nothing. It runs once
 * for any removal, so an idle gate stops committing. When all has settled, the spares go too. */
#include "gate/state.h"

enum { PERIOD_TICKS = 32, ROOTS_PER_TICK = 4, BLOCKS_PER_TICK = 128, FEWEST_LEAVES_TO_SWEEP = 8 };

static bool wants_sweep(const ag_gate *gate)
{
    uint32_t leaves = ag_mapping_newest(&gate->mapping)->leaf_count;
    return gate->last_removal > gate->trimming.swept_epoch && leaves >= FEWEST_LEAVES_TO_SWEEP &&
           gate->visible_sprites < leaves * AG_LEAF_SLOTS / 2;
}

static void begin_period(ag_gate *gate)
{
    ag_trimming *trimming = &gate->trimming;
    const ag_snapshot *newest = ag_mapping_newest(&gate->mapping);
    trimming->settled_epoch = trimming->period_epoch;
    trimming->period_epoch = newest->epoch;
    if (!trimming->roots_to_sweep && trimming->settled_epoch > trimming->swept_epoch &&
        wants_sweep(gate)) {
        trimming->swept_epoch = trimming->settled_epoch;
        trimming->roots_to_sweep = ag_root_count(newest);
    }
}

/* From the top down, since the highest slots are the last to be used again. */
static void sweep(ag_gate *gate)
{
    ag_trimming *trimming = &gate->trimming;
    uint32_t count = AG_MIN(trimming->roots_to_sweep, ROOTS_PER_TICK);
    uint32_t first = trimming->roots_to_sweep - count;
    ag_status status = ag_mapping_prune(&gate->mapping, first, count, trimming->settled_epoch);
    if (gate->ahead.next.epoch <= ag_mapping_newest(&gate->mapping)->epoch)
        ag_gate_scrap_draft(gate);
    ag_slots_trim(&gate->slots, first * AG_BRANCH_SLOTS, count * AG_BRANCH_SLOTS);
    if (status == AG_OK)
        trimming->roots_to_sweep = first;
}

static void free_spares(ag_gate *gate)
{
    ag_tickets_free_spare(&gate->tickets);
    ag_slab_free_spares(&gate->regions.tracked);
    ag_slab_free_spares(&gate->regions.pages.grid_blocks);
}

bool ag_gate_empty_pools(ag_gate *gate)
{
    free_spares(gate);
    bool is_done = ag_mapping_cool_pools(&gate->mapping, true);
    return !ag_mapping_trim_pools(&gate->mapping, &(size_t){BLOCKS_PER_TICK}) || !is_done;
}

bool ag_gate_trim(ag_gate *gate)
{
    if (++gate->trimming.ticks % PERIOD_TICKS == 0)
        begin_period(gate);
    if (gate->trimming.roots_to_sweep)
        sweep(gate);
    bool is_idle = gate->last_change <= gate->trimming.settled_epoch;
    if (is_idle)
        free_spares(gate);
    bool is_done = ag_mapping_cool_pools(&gate->mapping, is_idle) && is_idle;
    is_done &= ag_mapping_trim_pools(&gate->mapping, &(size_t){BLOCKS_PER_TICK});
    return !is_done || gate->trimming.roots_to_sweep || wants_sweep(gate);
}
