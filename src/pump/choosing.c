/* Who chooses victims. As a rule upkeep does. But a cache that turns over within a second or two
 * cannot wait for a thread that may have no core for many frames: what has to go by then was not
 * even idle when that last looked. So while frames add that much, the owner makes the same slices
 * itself, one a frame. It never plans moves. */
#include "pump/steps.h"

enum { PART_OF_CAP_A_FRAME = 128 };

void ag_init_choosing(ag_pump *pump)
{
    pump->eviction.owners_upkeep = (ag_upkeep){.heap = &pump->shared->heap,
                                               .uses = &pump->shared->uses,
                                               .mapping = pump->space.mapping,
                                               .candidates.is_owners = true};
}

static bool turns_over_quickly(const ag_pump *pump)
{
    return ag_area_a_frame(pump) > ag_cap_area(ag_pump_settings(pump)) / PART_OF_CAP_A_FRAME;
}

/* The owner drops a search of upkeep's, but ends its own, so that to and fro cannot starve both.
 * Upkeep takes over only when idle, so that no slice from before is taken for a new one. */
static void decide_who_chooses(ag_pump *pump)
{
    ag_eviction *eviction = &pump->eviction;
    ag_needs *needs = &eviction->needs;
    if (eviction->owner_chooses == turns_over_quickly(pump))
        return;
    if (!eviction->owner_chooses) {
        eviction->owner_chooses = true;
        needs->is_under_way = needs->is_settled = false;
        needs->next_victim = needs->victim_count = 0;
    } else if (!needs->is_under_way && !needs->victim_count &&
               ag_upkeep_phase_of(&pump->upkeep) == AG_UPKEEP_IDLE) {
        eviction->owner_chooses = false;
        ag_upkeep_release_lists(&eviction->owners_upkeep);
    }
}

void ag_order_choice(ag_pump *pump, ag_upkeep_order *order)
{
    ag_order_search(pump, order);
    ag_order_victims(pump, order);
}

void ag_receive_choice(ag_pump *pump)
{
    ag_receive_victims(pump);
    if (ag_chooser(pump)->order.searches)
        ag_receive_search(pump);
}

void ag_choose_as_owner(ag_pump *pump)
{
    if (!pump->eviction.has_evictables || ag_has_flag(ag_pump_settings(pump), AG_ATLAS_NO_THREADS))
        return;
    decide_who_chooses(pump);
    if (!pump->eviction.owner_chooses)
        return;
    ag_upkeep *own = &pump->eviction.owners_upkeep;
    ag_upkeep_order order = {.frame = pump->frame};
    ag_order_choice(pump, &order);
    ag_upkeep_start(own, order);
    ag_upkeep_run(own);
    ag_upkeep_finish(own, &(ag_layout_plan){0});
    ag_receive_choice(pump);
}
