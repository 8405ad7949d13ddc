#include "cache/sweep.h"

enum { SWEPT_FOR_A_VICTIM = 16 };

static bool is_blank(const ag_snapshot *snapshot, ag_sprite sprite)
{
    ag_location location;
    ag_snapshot_lookup(snapshot, sprite, &location);
    return !location.page_id;
}

size_t ag_sweep_run(ag_sweep *sweep, const ag_uses *uses, const ag_mapping *mapping, uint64_t frame,
                    ag_victim *found, size_t most)
{
    uint32_t slots = ag_uses_slot_count(uses);
    uint32_t end = (uint32_t)AG_MIN(sweep->next_slot + SWEPT_FOR_A_VICTIM * most, slots);
    size_t count = 0;
    const ag_snapshot *snapshot = ag_read_begin(mapping);
    for (; sweep->next_slot < end && count < most; sweep->next_slot++) {
        ag_victim *next = &found[count];
        next->use = ag_uses_read_slot_in_section(uses, sweep->next_slot, &next->sprite);
        if (!(next->use & AG_USE_EVICTABLE) || !ag_use_is_alive(next->use))
            continue;
        uint32_t age = ag_use_age(next->use, frame);
        if (ag_use_is_idle(next->use, frame) &&
            ((sweep->age && age >= sweep->age) ||
             (sweep->blank_age && age >= sweep->blank_age && is_blank(snapshot, next->sprite))))
            count++;
        else
            sweep->oldest_left = AG_MAX(sweep->oldest_left, age);
    }
    ag_read_end(snapshot);
    sweep->has_ended = sweep->next_slot >= slots;
    return count;
}
