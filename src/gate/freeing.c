/* Giving back regions and pages once nothing can see them. */
#include "gate/state.h"

ag_status ag_gate_reclaim(ag_gate *gate)
{
    if (!gate)
        return AG_BAD_ARGUMENT;
    if (ag_rcu_inside())
        return AG_REFUSE(&gate->logger, AG_WOULD_DEADLOCK, "cannot reclaim inside a read section");
    ag_grace *grace = &gate->mapping.grace;
    uint64_t stamp = ag_grace_newest(grace);
    if (ag_grace_passed(grace) < stamp) {
        ag_rcu_synchronize();
        ag_grace_pass(grace, stamp);
    }
    return AG_OK;
}

/* A snapshot from before a page was replaced shows the region's texels on the old page only. */
static bool is_shown_by(const ag_regions *regions, const ag_region *retired,
                        const ag_snapshot *older)
{
    return retired->born <= older->epoch &&
           ag_region_page(regions, retired)->first_shown <= older->epoch;
}

static void pass_on_regions(void *user, ag_snapshot *going, ag_snapshot *older, size_t *allowance)
{
    ag_regions *regions = user;
    for (; going->dead_regions && *allowance; --*allowance) {
        ag_region_id id = going->dead_regions;
        ag_region *region = ag_region_at(regions, id);
        going->dead_regions = region->next;
        if (older && is_shown_by(regions, region, older)) {
            region->next = older->dead_regions;
            older->dead_regions = id;
        } else {
            ag_regions_abandon(regions, id);
        }
    }
}

size_t ag_gate_take_some_freed(ag_gate *gate, ag_freed *freed, size_t capacity, size_t *allowance)
{
    ag_region_keeper keeper = {&gate->regions, pass_on_regions};
    gate->collection_cut_short = !ag_mapping_collect(&gate->mapping, keeper, allowance);
    return ag_regions_take(&gate->regions, freed, capacity);
}

size_t ag_gate_take_freed(ag_gate *gate, ag_freed *freed, size_t capacity)
{
    ag_mapping_restart_collection(&gate->mapping);
    return ag_gate_take_some_freed(gate, freed, capacity, &(size_t){SIZE_MAX});
}

bool ag_gate_has_more_to_free(const ag_gate *gate)
{
    return gate->collection_cut_short || gate->regions.first_returned ||
           gate->regions.pages.first_returned;
}

bool ag_gate_waits_for_holders(const ag_gate *gate)
{
    return !ag_list_is_empty(&gate->mapping.kept);
}

bool ag_gate_keeps_snapshot(const ag_gate *gate, uint64_t from, uint64_t until)
{
    return ag_mapping_keeps(&gate->mapping, from, until);
}
