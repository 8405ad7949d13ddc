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

bool ag_upkeep_has_lists(const ag_upkeep *upkeep)
{
    return upkeep->victims.items || upkeep->swept.items || upkeep->room;
}

void ag_upkeep_release_lists(ag_upkeep *upkeep)
{
    ag_victims_release(&upkeep->candidates, upkeep->heap);
    ag_victim_list_release(&upkeep->victims, upkeep->heap);
    ag_victim_list_release(&upkeep->swept, upkeep->heap);
    ag_room_search_destroy(upkeep->room, upkeep->heap);
    upkeep->room = NULL;
}

void ag_upkeep_release(ag_upkeep *upkeep)
{
    ag_planner_destroy(upkeep->planner);
    ag_upkeep_release_lists(upkeep);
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
    list->count =
        wanted && AG_GROW(upkeep->heap, list->items, list->capacity, wanted)
            ? ag_victims_find(&upkeep->candidates, upkeep->heap, upkeep->uses, upkeep->order.frame,
                              list->items, wanted, upkeep->order.victims_in_stock)
            : 0;
}

static void sweep_slots(ag_upkeep *upkeep)
{
    ag_victim_list *list = &upkeep->swept;
    size_t most = upkeep->order.sweeps;
    list->count = most && AG_GROW(upkeep->heap, list->items, list->capacity, most)
                      ? ag_sweep_run(&upkeep->sweep, upkeep->uses, upkeep->mapping,
                                     upkeep->order.frame, list->items, most)
                      : 0;
}

bool ag_upkeep_run(ag_upkeep *upkeep)
{
    if (ag_upkeep_phase_of(upkeep) != AG_UPKEEP_RUNNING)
        return false;
    find_victims(upkeep);
    sweep_slots(upkeep);
    if (upkeep->order.searches)
        ag_room_search_run(upkeep->room, upkeep->heap, upkeep->uses, upkeep->mapping);
    if (upkeep->order.releases_lists)
        ag_upkeep_release_lists(upkeep);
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
    AG_VERIFY(upkeep->swept.count <= upkeep->swept.capacity);
    AG_VERIFY(upkeep->candidates.count <= ag_chunks_count(&upkeep->candidates.heap));
    for (size_t at = 0; at < upkeep->victims.count; at++)
        AG_VERIFY(ag_use_may_be_evicted(upkeep->victims.items[at].use));
    return NULL;
}
