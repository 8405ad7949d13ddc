/* Moves: asking upkeep for them, once a tick or until a compaction is done, and beginning them.
 *
 * A compaction goes in rounds. Each starts when all before it has landed and what that left has
 * come free, so frames in flight cost it time but no quality. One that is asked for meanwhile joins
 * in with the next round, since starting afresh for each could keep any from ever planning. */
#include "pump/steps.h"

enum {
    /* Half of what a frame has lately changed and moved, within these limits. */
    LEAST_MOVES_A_PLAN = 192,
    MOST_MOVES_A_PLAN = 512,
    MOST_PLANS_OUT = 4, /* their moves may all land in one frame */
    MOST_MOVE_JOBS = 8, /* more than any renderer has frames in flight */
    MOST_ROUNDS = 256,  /* so that a compaction ends even while sprites come and go */
    /* A snapshot that is held for longer belongs to no frame in flight. */
    MOST_FRAMES_HELD = 16,
};

static bool is_compacting(const ag_pump *pump)
{
    return ag_requests_any(&pump->requests, AG_COMPACTING);
}

static bool can_copy(const ag_pump *pump)
{
    return pump->space.outbox->backend.copy_mode != AG_COPY_NEVER;
}

static void begin_round(ag_pump *pump)
{
    const ag_link *all = &pump->requests.in_state[AG_COMPACTING];
    for (const ag_link *link = all->previous;
         link != all && ag_request_of(link)->serial > pump->compaction.serial;
         link = link->previous)
        if (ag_request_of(link)->trims)
            ag_begin_trim(pump);
    pump->compaction.phase = AG_AWAITS_COPIES;
    pump->compaction.serial = ag_request_of(all->previous)->serial;
}

void ag_begin_compaction(ag_pump *pump, ag_request *request)
{
    bool is_first = !is_compacting(pump);
    ag_requests_set_state(&pump->requests, request, AG_COMPACTING);
    if (!is_first)
        return;
    pump->compaction = (ag_compaction){0};
    begin_round(pump);
}

static bool copies_are_over(const ag_pump *pump)
{
    const ag_requests *requests = &pump->requests;
    ag_serial newest = pump->compaction.serial;
    return !pump->jobs.move_jobs && !pump->space.successor && !ag_trim_sweeps(pump) &&
           !ag_requests_any(requests, AG_REMOVING) &&
           !ag_jobs_any_due(&pump->jobs.pending, newest) &&
           !ag_jobs_any_due(&pump->jobs.ended, newest);
}

static bool holders_keep_space(const ag_pump *pump)
{
    const ag_compaction *compaction = &pump->compaction;
    const ag_space *space = &pump->space;
    return (ag_space_returning_area(space) ||
            (space->growing && space->page_count > space->fixed_pages + 1)) &&
           ag_gate_keeps_snapshot(space->gate, compaction->ignored_epoch, compaction->epoch);
}

bool ag_compaction_awaits_holders(const ag_pump *pump)
{
    return is_compacting(pump) && pump->compaction.phase == AG_AWAITS_SPACE &&
           ag_space_is_back(&pump->space, pump->compaction.epoch) && holders_keep_space(pump);
}

void ag_compaction_ignore_holders(ag_pump *pump)
{
    pump->compaction.ignored_epoch = pump->compaction.epoch;
}

static void await_space(ag_pump *pump)
{
    ag_compaction *compaction = &pump->compaction;
    if (ag_compaction_awaits_holders(pump)) {
        compaction->waited_for_holders = true;
        if (pump->frame - compaction->frame <= MOST_FRAMES_HELD)
            return;
        ag_compaction_ignore_holders(pump);
    }
    /* What the holders have given back may have yet to be painted. */
    if (compaction->waited_for_holders && compaction->last_batch == 0 && pump->space.poisoned_area)
        compaction->last_batch = pump->space.outbox->last_sequence;
    if (!ag_space_is_back(&pump->space, compaction->epoch) ||
        !ag_outbox_has_finished(pump->space.outbox, compaction->last_batch))
        return;
    compaction->phase = can_copy(pump) ? AG_PLANS : AG_ENDS;
    compaction->rounds++;
    compaction->has_moved = false;
}

static void prepare_round(ag_pump *pump)
{
    ag_compaction *compaction = &pump->compaction;
    if (compaction->phase == AG_AWAITS_COPIES && copies_are_over(pump))
        *compaction = (ag_compaction){.phase = AG_AWAITS_SPACE,
                                      .rounds = compaction->rounds,
                                      .serial = compaction->serial,
                                      .epoch = ag_space_epoch(&pump->space),
                                      .frame = pump->frame,
                                      .ignored_epoch = compaction->ignored_epoch};
    if (compaction->phase == AG_AWAITS_SPACE)
        await_space(pump);
}

static void end_compactions(ag_pump *pump)
{
    if (!pump->jobs.move_jobs)
        ag_space_abandon_page(&pump->space, &pump->space.relay);
    pump->compaction.phase = AG_ENDS;
    if (!ag_empty_pools(pump))
        return;
    for (ag_request *request; (request = ag_requests_first(&pump->requests, AG_COMPACTING)) &&
                              request->serial <= pump->compaction.serial;)
        ag_succeed(pump, request, NULL, 0);
    if (!is_compacting(pump))
        return;
    pump->compaction = (ag_compaction){0};
    begin_round(pump);
    prepare_round(pump);
}

void ag_advance_compaction(ag_pump *pump)
{
    ag_compaction *compaction = &pump->compaction;
    if (!is_compacting(pump)) {
        compaction->rounds = 0;
        if (!pump->jobs.move_jobs &&
            (pump->frame > pump->moves_frame + MOST_MOVE_JOBS || !pump->space.growing))
            ag_space_abandon_page(&pump->space, &pump->space.relay);
        return;
    }
    prepare_round(pump);
    if (compaction->rounds > MOST_ROUNDS || compaction->phase == AG_ENDS)
        end_compactions(pump);
}

static uint32_t moves_a_plan(const ag_pump *pump)
{
    return (uint32_t)AG_MIN(AG_MAX(ag_pump_pace(pump) / 2, LEAST_MOVES_A_PLAN), MOST_MOVES_A_PLAN);
}

static bool may_move(const ag_pump *pump)
{
    const ag_space *space = &pump->space;
    return can_copy(pump) && !ag_pump_is_lost(pump) && !space->successor &&
           pump->jobs.move_jobs < MOST_MOVE_JOBS &&
           pump->jobs.moves <= (MOST_PLANS_OUT - 1) * moves_a_plan(pump) &&
           ag_mapping_take_census(space->mapping).retired_bytes <
               ag_pump_settings(pump)->desc.max_retired_bytes;
}

bool ag_compaction_can_plan(const ag_pump *pump)
{
    return is_compacting(pump) && pump->compaction.phase == AG_PLANS &&
           !pump->upkeep.compaction_rests && may_move(pump);
}

bool ag_compaction_empties_pools(const ag_pump *pump)
{
    return is_compacting(pump) && pump->compaction.phase == AG_ENDS && !ag_wants_grace(pump);
}

void ag_order_plan(ag_pump *pump, bool new_frame, ag_upkeep_order *order)
{
    const ag_pixel_rules *rules = &ag_pump_settings(pump)->rules;
    uint64_t budget = pump->shared->move_budget;
    order->plan = (ag_plan_order){
        .budget = AG_MAX(budget / ((uint64_t)rules->cell_width * rules->cell_height), 1),
        .most_moves = moves_a_plan(pump),
        .thorough = is_compacting(pump)};
    if (order->plan.thorough) {
        order->plans = ag_compaction_can_plan(pump);
    } else if (new_frame && budget && may_move(pump) && !ag_eviction_makes_holes(pump)) {
        ag_ask_for_holes(pump);
        order->plans = ag_planner_has_work(pump->upkeep.planner);
    }
}

static void go_on_compacting(ag_pump *pump, ag_status status, const ag_layout_plan *plan)
{
    ag_compaction *compaction = &pump->compaction;
    compaction->has_moved |= plan->count || pump->space.successor;
    if (status != AG_OK && status != AG_SPACE_HELD)
        ag_fail_all(pump, AG_COMPACTING, status);
    else if (status == AG_SPACE_HELD || (plan->next == AG_PLAN_DONE && !compaction->has_moved))
        compaction->phase = AG_ENDS;
    else if (plan->next != AG_PLAN_MORE)
        begin_round(pump);
}

/* A slice may end in a later frame than its own, or after the host has stopped compaction. */
static bool has_no_budget_left(const ag_pump *pump)
{
    return !pump->upkeep.order.plan.thorough &&
           (pump->moves_frame == pump->frame || !pump->shared->move_budget);
}

bool ag_would_refuse_plan(const ag_pump *pump)
{
    return !can_copy(pump) || ag_pump_is_lost(pump) || pump->space.successor ||
           has_no_budget_left(pump);
}

void ag_receive_plan(ag_pump *pump, ag_status status, const ag_layout_plan *plan)
{
    if (status == AG_OK && ag_would_refuse_plan(pump)) {
        ag_take_back_plan(pump, plan);
    } else if (status == AG_OK && plan->count) {
        status = ag_begin_moves(pump, plan);
    } else if (status == AG_OK && plan->shrink_width) {
        ag_shrink_page(pump,
                       ag_in_texels(ag_pump_settings(pump),
                                    (ag_rect){0, 0, plan->shrink_width, plan->shrink_height}));
    }
    /* The planner may have let go of a hole that it kept for someone else. */
    pump->retries.due = true;
    /* The compaction that ordered it may have failed since. */
    if (pump->upkeep.order.plan.thorough && is_compacting(pump) &&
        pump->compaction.phase == AG_PLANS)
        go_on_compacting(pump, status, plan);
}
