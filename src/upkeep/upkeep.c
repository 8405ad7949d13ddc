#include "upkeep/upkeep.h"

#include "base/assert.h"

ag_status ag_upkeep_init(ag_upkeep *upkeep, const ag_space *space, const ag_uses *uses)
{
    upkeep->heap = space->heap;
    upkeep->uses = uses;
    upkeep->mapping = space->mapping;
    return ag_planner_create(space->layout, !ag_has_flag(space->settings, AG_ATLAS_NO_THREADS),
                             &upkeep->planner);
}

void ag_upkeep_release(ag_upkeep *upkeep)
{
    ag_planner_destroy(upkeep->planner);
    ag_victims_release(&upkeep->candidates, upkeep->heap);
    ag_free(upkeep->heap, upkeep->victims.items, upkeep->victims.capacity * sizeof(ag_victim));
    ag_free(upkeep->heap, upkeep->blanks.items, upkeep->blanks.capacity * sizeof(ag_victim));
}

void ag_upkeep_start(ag_upkeep *upkeep, ag_upkeep_order order)
{
    AG_ASSERT(ag_upkeep_phase_of(upkeep) == AG_UPKEEP_IDLE);
    upkeep->order = order;
    if (order.plans)
        ag_planner_prepare(upkeep->planner, order.plan);
    /* [upkeep] At least release. Without it upkeep could plan on half of what has changed. */
    atomic_store(&upkeep->phase, AG_UPKEEP_RUNNING);
}

static void find_victims(ag_upkeep *upkeep)
{
    ag_victim_list *list = &upkeep->victims;
    size_t wanted = upkeep->order.victims;
    list->count = wanted && AG_GROW(upkeep->heap, list->items, list->capacity, wanted)
                      ? ag_victims_find(&upkeep->candidates, upkeep->heap, upkeep->uses,
                                        upkeep->order.frame, list->items, wanted)
                      : 0;
}

static void find_blanks(ag_upkeep *upkeep)
{
    const ag_upkeep_order *order = &upkeep->order;
    ag_victim_list *list = &upkeep->blanks;
    uint32_t slots = ag_uses_slot_count(upkeep->uses), first = upkeep->next_blank_slot;
    uint32_t end = (uint32_t)AG_MIN(first + order->blank_slots, slots);
    list->count = 0;
    upkeep->ended_blank_search = false;
    if (!order->blank_slots ||
        !AG_GROW(upkeep->heap, list->items, list->capacity, order->blank_slots))
        return;
    const ag_snapshot *snapshot = ag_read_begin(upkeep->mapping);
    for (uint32_t slot = first; slot < end; slot++) {
        ag_victim *next = &list->items[list->count];
        ag_location location;
        next->use = ag_uses_read_slot_in_section(upkeep->uses, slot, &next->sprite);
        if (!ag_use_may_be_evicted(next->use) ||
            ag_use_age(next->use, order->frame) < order->blank_age)
            continue;
        ag_snapshot_lookup(snapshot, next->sprite, &location);
        list->count += !location.page_id;
    }
    ag_read_end(snapshot);
    upkeep->ended_blank_search = end == slots;
    upkeep->next_blank_slot = end < slots ? end : 0;
}

bool ag_upkeep_run(ag_upkeep *upkeep)
{
    if (ag_upkeep_phase_of(upkeep) != AG_UPKEEP_RUNNING)
        return false;
    find_victims(upkeep);
    find_blanks(upkeep);
    if (upkeep->order.plans)
        ag_planner_run(upkeep->planner);
    /* [upkeep] At least release. Without it the owner could read half of a plan. */
    atomic_store(&upkeep->phase, AG_UPKEEP_DONE);
    return true;
}

ag_status ag_upkeep_finish(ag_upkeep *upkeep, ag_layout_plan *plan)
{
    AG_ASSERT(ag_upkeep_phase_of(upkeep) == AG_UPKEEP_DONE);
    *plan = (ag_layout_plan){0};
    atomic_store(&upkeep->phase, AG_UPKEEP_IDLE);
    return upkeep->order.plans ? ag_planner_collect(upkeep->planner, plan) : AG_OK;
}

const char *ag_upkeep_validate(const ag_upkeep *upkeep)
{
    if (ag_upkeep_phase_of(upkeep) == AG_UPKEEP_RUNNING)
        return NULL;
    AG_VERIFY(upkeep->victims.count <= upkeep->victims.capacity);
    AG_VERIFY(upkeep->blanks.count <= upkeep->blanks.capacity);
    AG_VERIFY(upkeep->candidates.count <= ag_chunks_count(&upkeep->candidates.heap));
    for (size_t at = 0; at < upkeep->victims.count; at++)
        AG_VERIFY(ag_use_may_be_evicted(upkeep->victims.items[at].use));
    return NULL;
}
