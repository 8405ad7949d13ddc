/* The order of one pass. */
#include "pump/steps.h"

/* What a call does of the work that has piled up, besides what follows the pace. */
enum { LEAST_COLLECTED = 512, COLLECTED_A_CHANGE = 4, LEAST_RETRIED = 256 };

ag_status ag_pump_init(ag_pump *pump, ag_shared *shared)
{
    const ag_atlas_desc *desc = &shared->settings.desc;
    pump->shared = shared;
    pump->recording.writer = (ag_trace_writer){desc->user, desc->record};
    ag_requests_init(&pump->requests, &shared->heap);
    ag_jobs_init(&pump->jobs, &pump->space);
    ag_status status =
        ag_space_init(&pump->space, &shared->settings, &shared->heap, &shared->outbox);
    ag_init_choosing(pump);
    return status == AG_OK ? ag_upkeep_init(&pump->upkeep, &pump->space, &shared->uses) : status;
}

void ag_pump_release(ag_pump *pump)
{
    ag_heap *heap = &pump->shared->heap;
    ag_upkeep_release(&pump->upkeep);
    ag_upkeep_release_lists(&pump->eviction.owners_upkeep);
    ag_jobs_release(&pump->jobs);
    ag_requests_release(&pump->requests);
    ag_space_release(&pump->space);
    ag_drop_stock(pump);
    ag_chunks_release(&pump->lost_user_data, heap, sizeof(uint64_t));
}

void ag_pump_allow_slice(ag_pump *pump)
{
    size_t pace = ag_pump_pace(pump);
    pump->pace.to_collect = LEAST_COLLECTED + COLLECTED_A_CHANGE * (pace + pump->pace.evictions);
    pump->pace.to_retry = LEAST_RETRIED + pace;
}

static void receive_upkeep(ag_pump *pump)
{
    if (ag_upkeep_phase_of(&pump->upkeep) != AG_UPKEEP_DONE)
        return;
    if (pump->space.tags && ag_would_refuse_plan(pump))
        ag_planner_expect_refusal(pump->upkeep.planner);
    ag_layout_plan plan;
    ag_status status = ag_upkeep_finish(&pump->upkeep, &plan);
    if (pump->upkeep.order.plans)
        ag_receive_plan(pump, status, &plan);
    if (!pump->eviction.owner_chooses)
        ag_receive_choice(pump);
    if (pump->upkeep.order.sweeps)
        ag_receive_sweep(pump);
}

/* An outcome can make another request ready, so this goes on until none is. */
static void serve_requests(ag_pump *pump, ag_serial flushed, bool new_frame)
{
    const ag_requests *requests = &pump->requests;
    do {
        ag_dispatch_ready(pump);
        ag_publish_removals(pump);
        /* After the removals, whose moves it drops, and before adds can take its destinations. */
        receive_upkeep(pump);
        ag_place_requests(pump, flushed);
        if (ag_page_grows(ag_pump_settings(pump)))
            ag_tend_growing_page(pump, new_frame);
    } while (ag_requests_any(requests, AG_READY) || ag_requests_any(requests, AG_PLACING));
}

/* A compaction waits for earlier changes, and needs no ticks. */
static void send_late_batches(ag_pump *pump)
{
    if (ag_requests_any(&pump->requests, AG_COMPACTING))
        ag_jobs_send_all_late(&pump->jobs);
    else
        ag_jobs_send_late(&pump->jobs);
}

static void finish_pass(ag_pump *pump, ag_serial flushed, bool new_frame)
{
    ag_space *space = &pump->space;
    if (ag_pump_is_lost(pump))
        ag_face_device_loss(pump);
    ag_space_collect(space, &pump->pace.to_collect);
    /* Pages that nothing can be placed on count against the cap, so they go first. */
    ag_space_close_pages(space, true);
    /* To close a page that was replaced frees no area, but may let the growing page grow again. */
    if (ag_requests_any(&pump->requests, AG_WAITS_FOR_ROOM) && !pump->requests.bookmark &&
        ag_page_will_change(pump))
        pump->retries.due = true;
    serve_requests(pump, flushed, new_frame);
    if (ag_jobs_hold_batches(&pump->jobs))
        send_late_batches(pump);
    if (new_frame)
        ag_choose_as_owner(pump);
    ag_evict(pump);
    ag_advance_compaction(pump);
    /* A group that waits for room would open the empty ones again with each try. */
    ag_space_close_pages(space, ag_requests_any(&pump->requests, AG_WAITS_FOR_ROOM));
    ag_update_ledger(pump);
}

void ag_pump_pass(ag_pump *pump, ag_serial flushed)
{
    /* Reports first: a commit is what someone is most likely to be waiting for. */
    ag_take_reports(pump);
    finish_pass(pump, flushed, ag_take_requests(pump));
}

void ag_pump_follow_up(ag_pump *pump, ag_serial flushed)
{
    ag_take_reports(pump);
    finish_pass(pump, flushed, false);
}

static bool has_upkeep_without_ticks(const ag_pump *pump)
{
    return ag_compaction_can_plan(pump) || (ag_trim_sweeps(pump) && ag_may_evict(pump));
}

bool ag_pump_start_upkeep(ag_pump *pump)
{
    bool new_frame = pump->upkeep_frame != pump->frame;
    if (ag_upkeep_phase_of(&pump->upkeep) != AG_UPKEEP_IDLE ||
        !(new_frame || has_upkeep_without_ticks(pump)))
        return false;
    pump->upkeep_frame = pump->frame;
    ag_upkeep_order order = {.frame = pump->frame};
    if (new_frame && !pump->eviction.owner_chooses)
        ag_order_choice(pump, &order);
    if (new_frame || ag_trim_sweeps(pump))
        ag_order_sweep(pump, &order);
    ag_order_release_of_lists(pump, &order);
    ag_order_plan(pump, new_frame, &order);
    if (!order.plans && !order.victims && !order.sweeps && !order.searches && !order.releases_lists)
        return false;
    ag_upkeep_start(&pump->upkeep, order);
    return true;
}

bool ag_pump_has_more(const ag_pump *pump)
{
    return ag_space_has_more_to_collect(&pump->space) || pump->requests.bookmark ||
           (ag_requests_any(&pump->requests, AG_WAITS_FOR_ROOM) &&
            (pump->retries.due || pump->retries.freed_area != pump->space.freed_area)) ||
           ((has_upkeep_without_ticks(pump) || ag_compaction_empties_pools(pump)) &&
            ag_upkeep_phase_of(&pump->upkeep) == AG_UPKEEP_IDLE);
}

bool ag_pump_must_poll(const ag_pump *pump)
{
    const ag_requests *requests = &pump->requests;
    /* These are left over from a pass only when memory ran out. */
    if (ag_requests_any(requests, AG_REMOVING) || pump->eviction.claimed_count ||
        pump->growth.lacks_memory)
        return true;
    return ag_gate_waits_for_holders(pump->space.gate) &&
           (ag_requests_any(requests, AG_WAITS_FOR_ROOM) || ag_compaction_awaits_holders(pump));
}

bool ag_pump_awaits_backend(const ag_pump *pump, ag_serial serial)
{
    for (ag_request_state state = AG_WAITS_FOR_PIXELS; state <= AG_WAITS_FOR_PAGE; state++)
        AG_EACH_LINK(link, &pump->requests.in_state[state])
            if (ag_request_of(link)->due <= serial)
                return true;
    return ag_jobs_any_due(&pump->jobs.pending, serial);
}
