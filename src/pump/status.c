/* What the owner can tell of its state: misses, statistics, and whether it is sound. */
#include "pump/steps.h"

#include "base/assert.h"

ag_status ag_pump_name_misses(ag_pump *pump, ag_serial last, ag_miss *misses, size_t *count)
{
    ag_ledger *ledger = &pump->shared->ledger;
    ag_miss_list list = {misses, 0, misses ? *count : 0, AG_OK};
    ag_mutex_lock(&ledger->lock);
    ag_ledger_name_failures(ledger, &list);
    ag_mutex_unlock(&ledger->lock);
    AG_EACH_LINK(link, &pump->requests.open) {
        const ag_request *request = AG_CONTAINER(link, ag_request, by_serial);
        if (!request->count || request->due > last)
            continue;
        ag_miss miss = {request->serial, request->items[0].sprite, AG_PENDING, 0};
        if (!ag_miss_list_add(&list, miss) || !misses)
            break;
    }
    if (count)
        *count = list.count;
    return list.first;
}

static uint32_t what_is_awaited(ag_pump *pump)
{
    const ag_requests *requests = &pump->requests;
    uint32_t awaited = 0;
    if (ag_wants_grace(pump))
        awaited |= AG_WAITING_FOR_READERS;
    if (ag_mapping_take_census(pump->space.mapping).held_and_replaced)
        awaited |= AG_WAITING_FOR_HOLDERS;
    if (!ag_outbox_is_idle(&pump->shared->outbox))
        awaited |= AG_WAITING_FOR_BACKEND;
    if (ag_requests_any(requests, AG_WAITS_FOR_PAGE))
        awaited |= AG_WAITING_FOR_ROOM;
    if (ag_requests_any(requests, AG_WAITS_FOR_ROOM) ||
        ag_requests_any(requests, AG_WAITS_FOR_READERS)) {
        awaited |= AG_WAITING_FOR_ROOM;
        if (!pump->jobs.move_jobs && !ag_space_returning_area(&pump->space))
            awaited |= AG_WAITING_FOR_TICK;
    }
    if (ag_jobs_hold_batches(&pump->jobs))
        awaited |= AG_WAITING_FOR_TICK;
    return awaited;
}

ag_atlas_stats ag_pump_stats(ag_pump *pump)
{
    ag_shared *shared = pump->shared;
    ag_gate_stats gate = {.struct_size = sizeof gate};
    ag_gate_get_stats(pump->space.gate, &gate);
    uint64_t returned_area = ag_space_returned_page_area(&pump->space);
    ag_atlas_stats stats = pump->totals;
    stats.waiting_for = what_is_awaited(pump);
    stats.pages = pump->space.page_count;
    stats.sprites = gate.sprites;
    stats.total_area = gate.total_area + returned_area;
    stats.live_area = gate.live_area;
    stats.reserved_area = gate.reserved_area + pump->space.poisoned_area;
    stats.waiting_area = gate.waiting_area + returned_area;
    stats.free_area = gate.free_area - pump->space.poisoned_area;
    stats.held_snapshots = gate.held_snapshots;
    stats.memory_bytes = gate.memory_bytes + ag_heap_bytes(&shared->heap);
    stats.commits = gate.epoch;
    stats.headroom_area = ag_cap_area(&shared->settings) - ag_area_limit(pump);
    ag_mutex_lock(&shared->ledger.lock);
    stats.queued_changes = shared->ledger.queued_changes;
    stats.queued_bytes = shared->ledger.queued_bytes;
    stats.retired_bytes = gate.retired_bytes + ag_keys_retired_bytes(&shared->keys);
    ag_mutex_unlock(&shared->ledger.lock);
    return stats;
}

static const char *validate_under_lock(const ag_pump *pump)
{
    const ag_shared *shared = pump->shared;
    AG_VERIFY_PART(ag_ledger_validate(&shared->ledger));
    AG_VERIFY_PART(ag_keys_validate(&shared->keys));
    AG_VERIFY_PART(ag_uses_validate(&shared->uses));
    AG_EACH_LINK(link, &pump->requests.open)
        AG_VERIFY(
            ag_ledger_outcome(&shared->ledger, AG_CONTAINER(link, ag_request, by_serial)->serial) ==
            AG_PENDING);
    return NULL;
}

static const char *validate_jobs(const ag_link *jobs, const ag_requests *requests,
                                 ag_request_state state)
{
    uint64_t area = 0;
    AG_EACH_LINK(link, jobs) {
        for (const ag_request *at = ag_job_of(link)->requests; at; at = at->next_in_job) {
            AG_VERIFY(at->state == state && at->due >= ag_job_of(link)->due);
            area += at->area;
        }
    }
    AG_VERIFY(area == requests->area[state]);
    return NULL;
}

const char *ag_pump_validate(ag_pump *pump)
{
    const ag_requests *requests = &pump->requests;
    AG_VERIFY_PART(ag_requests_validate(requests));
    AG_VERIFY_PART(ag_outbox_validate(&pump->shared->outbox));
    AG_VERIFY_PART(ag_space_validate(&pump->space));
    AG_VERIFY_PART(ag_jobs_validate(&pump->jobs));
    AG_VERIFY_PART(ag_upkeep_validate(&pump->upkeep));
    AG_VERIFY_PART(ag_upkeep_validate(&pump->eviction.owners_upkeep));
    AG_VERIFY_PART(validate_jobs(&pump->jobs.pending, requests, AG_UPLOADING));
    AG_VERIFY_PART(validate_jobs(&pump->jobs.ended, requests, AG_SETTLING));
    /* A pass leaves no request that could go on. */
    AG_VERIFY(!ag_requests_any(requests, AG_READY) && !ag_requests_any(requests, AG_PLACING));
    AG_VERIFY(!ag_requests_any(requests, AG_FINISHED) && !requests->first_concluded);
    ag_mutex_lock(&pump->shared->ledger.lock);
    const char *broken = validate_under_lock(pump);
    ag_mutex_unlock(&pump->shared->ledger.lock);
    return broken;
}
