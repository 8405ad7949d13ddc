/* Who does the owner's work and upkeep: the atlas's threads, or a caller that steps, waits or
 * flushes.
 *
 * A flush makes the owner's passes itself instead of waking the owner thread and sleeping. That
 * saves a frame two wake-ups, and makes an atlas with threads and one without the same code. */
#include "api/api.h"

#include "platform/clock.h"

/* Releasing a snapshot wakes nobody, so while one holds space the owner looks now and then. */
#define FIRST_NAP (4 * AG_MILLISECOND)
#define NAP_WHILE_NEEDED (16 * AG_MILLISECOND)
#define LAST_NAP (512 * AG_MILLISECOND)

enum { REST_FOR_WORK = 4 };
#define LONGEST_REST (100 * AG_MILLISECOND)

/* After so long without a tick the host has stopped running frames. An atlas without threads counts
 * calls instead, so that the same calls give the same layout. */
#define QUIET_TIME (250 * AG_MILLISECOND)
enum { QUIET_CALLS = 16 };
/* A wait that is no longer is one of a frame's. */
#define SHORT_WAIT (20 * AG_MILLISECOND)

static void watch_frames(ag_atlas *atlas)
{
    ag_frame_watch *watch = &atlas->frame_watch;
    ag_pump *pump = &atlas->pump;
    if (watch->frame != atlas->shared.uses.frame ||
        !ag_requests_any(&pump->requests, AG_COMPACTING))
        *watch = (ag_frame_watch){.frame = atlas->shared.uses.frame};
    if (!ag_compaction_awaits_holders(pump))
        return;
    if (atlas->threads && !watch->quiet_since)
        watch->quiet_since = ag_now();
    if (atlas->threads ? ag_now() - watch->quiet_since >= QUIET_TIME
                       : ++watch->quiet_calls >= QUIET_CALLS)
        ag_compaction_ignore_holders(pump);
}

/* Takes the owner lock for the first pass of a call. */
static void begin_call(ag_atlas *atlas)
{
    ag_owner_lock_take(&atlas->owner_lock);
    ag_pump_allow_slice(&atlas->pump);
    atlas->pump.upkeep.compaction_rests = false;
    watch_frames(atlas);
}

/* ---- On the atlas's threads ---- */

static uint64_t next_look(ag_atlas *atlas, bool woken)
{
    uint64_t *nap = &atlas->schedule.nap;
    *nap = woken ? FIRST_NAP : 2 * AG_MIN(*nap, LAST_NAP);
    if (ag_pump_has_more(&atlas->pump))
        return ag_now();
    if (ag_pump_must_poll(&atlas->pump))
        *nap = AG_MIN(*nap, NAP_WHILE_NEEDED);
    else if (!ag_gate_waits_for_holders(atlas->gate) || *nap > LAST_NAP)
        return AG_NEVER;
    return ag_deadline_in(*nap);
}

/* A scheduler is slow to wake a thread that has had its share of a core, and a report would wait
 * for that. So a compaction that nobody sleeps on leaves the owner thread mostly asleep. */
static bool lets_compaction_rest(ag_schedule *schedule, uint64_t now)
{
    if (now < schedule->rest_end && !schedule->waiters)
        return true;
    schedule->rest_end = now + AG_MIN(REST_FOR_WORK * schedule->work_since_rest, LONGEST_REST);
    schedule->work_since_rest = 0;
    return false;
}

/* Returns when a compaction that it has held back may go on. */
static uint64_t make_paced_pass(ag_atlas *atlas)
{
    ag_pump *pump = &atlas->pump;
    ag_schedule *schedule = &atlas->schedule;
    bool compacts = ag_requests_any(&pump->requests, AG_COMPACTING);
    uint64_t began = compacts ? ag_now() : 0;
    pump->upkeep.compaction_rests = compacts && lets_compaction_rest(schedule, began);
    ag_pump_pass(pump, 0);
    schedule->work_since_rest = compacts ? schedule->work_since_rest + ag_now() - began : 0;
    return pump->upkeep.compaction_rests ? schedule->rest_end : AG_NEVER;
}

static uint64_t work_as_owner(ag_client *client, bool woken)
{
    ag_atlas *atlas = AG_CONTAINER(client, ag_atlas, client);
    bool was_dozing = atlas->schedule.dozing;
    uint64_t next = ag_doze_until(atlas, woken);
    if (next)
        return next;
    begin_call(atlas);
    uint64_t rest_end = make_paced_pass(atlas);
    next = next_look(atlas, woken || was_dozing);
    next = AG_MIN(next, rest_end);
    ag_hand_over(atlas);
    if (!ag_threads_worker_count(atlas->threads))
        ag_outbox_drain(&atlas->shared.outbox, true);
    return next;
}

static void work_as_upkeep(ag_client *client)
{
    ag_atlas *atlas = AG_CONTAINER(client, ag_atlas, client);
    ag_upkeep *upkeep = &atlas->pump.upkeep;
    if (ag_upkeep_phase_of(upkeep) != AG_UPKEEP_RUNNING)
        return;
    bool thorough = upkeep->order.plan.thorough;
    ag_upkeep_run(upkeep);
    if (thorough)
        ag_call_owner_now(atlas);
    else
        ag_call_owner(atlas);
}

static void work_as_worker(ag_client *client)
{
    ag_outbox_drain(&AG_CONTAINER(client, ag_atlas, client)->shared.outbox, true);
}

void ag_join_threads(ag_atlas *atlas)
{
    atlas->client = (ag_client){.step = work_as_owner,
                                .upkeep = work_as_upkeep,
                                .work = work_as_worker,
                                .graces = {&atlas->mapping->grace, &atlas->shared.keys.grace}};
    ag_threads_attach(atlas->threads, &atlas->client);
}

/* ---- On a caller's ---- */

/* Without threads, and with the owner lock. */
static void do_upkeep(ag_atlas *atlas, ag_serial flushed)
{
    if (!ag_pump_start_upkeep(&atlas->pump))
        return;
    ag_upkeep_run(&atlas->pump.upkeep);
    ag_pump_follow_up(&atlas->pump, flushed);
}

typedef enum leftovers { NO_LEFTOVERS, AWAITS_HOLDERS, HAS_MORE } leftovers;

/* Ends a call's last pass. What it leaves is the owner thread's, or another step's. */
static leftovers end_call(ag_atlas *atlas)
{
    const ag_pump *pump = &atlas->pump;
    leftovers left = ag_pump_has_more(pump)               ? HAS_MORE
                     : ag_compaction_awaits_holders(pump) ? AWAITS_HOLDERS
                                                          : NO_LEFTOVERS;
    bool must_poll = atlas->threads && ag_pump_must_poll(pump);
    ag_hand_over(atlas);
    if (left || must_poll)
        ag_call_owner(atlas);
    return left;
}

static bool has_arrivals(ag_atlas *atlas)
{
    ag_ledger *ledger = &atlas->shared.ledger;
    ag_mutex_lock(&ledger->lock);
    bool submitted = !ag_list_is_empty(&ledger->submitted);
    ag_mutex_unlock(&ledger->lock);
    return submitted || !ag_mpsc_is_empty(&atlas->shared.outbox.notices);
}

static leftovers step(ag_atlas *atlas)
{
    begin_call(atlas);
    ag_pump_pass(&atlas->pump, 0);
    atlas->last_step_frame = atlas->pump.frame + 1;
    atlas->stepped_since_flush = true;
    if (!atlas->threads)
        do_upkeep(atlas, 0);
    for (;;) {
        leftovers left = end_call(atlas);
        ag_outbox_drain(&atlas->shared.outbox, true);
        if (!has_arrivals(atlas))
            return left;
        ag_owner_lock_take(&atlas->owner_lock);
        ag_pump_pass(&atlas->pump, 0);
    }
}

ag_status ag_atlas_step(ag_atlas *atlas)
{
    ag_status status = ag_check_may_own(atlas);
    if (status == AG_OK)
        step(atlas);
    return status;
}

bool ag_reclaim(ag_atlas *atlas)
{
    if (!ag_wants_grace(&atlas->pump))
        return false;
    uint64_t snapshots = ag_grace_newest(&atlas->mapping->grace);
    uint64_t keys = ag_grace_newest(&atlas->shared.keys.grace);
    ag_rcu_synchronize();
    ag_grace_pass(&atlas->mapping->grace, snapshots);
    ag_grace_pass(&atlas->shared.keys.grace, keys);
    return true;
}

ag_status ag_atlas_reclaim(ag_atlas *atlas)
{
    ag_status status = ag_check_may_wait(atlas);
    if (status == AG_OK && ag_reclaim(atlas))
        ag_call_owner(atlas);
    return status;
}

bool ag_await_ledger(ag_atlas *atlas, uint64_t deadline)
{
    ag_ledger *ledger = &atlas->shared.ledger;
    if (atlas->threads) {
        atlas->schedule.waiters++;
        ag_call_owner_now(atlas);
        bool in_time = ag_ledger_sleep(ledger, deadline);
        atlas->schedule.waiters--;
        return in_time;
    }
    ag_mutex_unlock(&ledger->lock);
    ag_reclaim(atlas);
    leftovers left = step(atlas);
    ag_mutex_lock(&ledger->lock);
    uint64_t now = ag_now();
    return now < deadline && (left == HAS_MORE || ag_wants_grace(&atlas->pump) ||
                              (left == AWAITS_HOLDERS && deadline - now > SHORT_WAIT));
}

ag_status ag_atlas_wait(ag_atlas *atlas, ag_serial serial, uint64_t timeout_ns)
{
    if (!atlas)
        return AG_BAD_ARGUMENT;
    ag_status status = timeout_ns ? ag_check_may_wait(atlas) : AG_OK;
    if (status != AG_OK)
        return status;
    ag_ledger *ledger = &atlas->shared.ledger;
    uint64_t deadline = timeout_ns ? ag_deadline_in(timeout_ns) : 0;
    ag_mutex_lock(&ledger->lock);
    for (bool more = timeout_ns;
         (status = ag_ledger_outcome(ledger, serial)) == AG_PENDING && more;)
        more = ag_await_ledger(atlas, deadline);
    ag_mutex_unlock(&ledger->lock);
    return status;
}

/* A host that has stepped neither in this frame nor in the last does. A compaction needs no ticks,
 * so it cannot count in frames. */
static bool leaves_upkeep_to_flushes(const ag_atlas *atlas)
{
    return !atlas->last_step_frame || atlas->last_step_frame < atlas->pump.frame ||
           (!atlas->stepped_since_flush && ag_requests_any(&atlas->pump.requests, AG_COMPACTING));
}

/* Returns with the owner lock taken. */
static void publish_up_to(ag_atlas *atlas, ag_serial last)
{
    ag_outbox *outbox = &atlas->shared.outbox;
    ag_pump *pump = &atlas->pump;
    begin_call(atlas);
    uint64_t notices = outbox->notice_count;
    ag_pump_pass(pump, last);
    if (!atlas->threads && leaves_upkeep_to_flushes(atlas))
        do_upkeep(atlas, last);
    atlas->stepped_since_flush = false;
    /* Where only a flush drains, it must do so even if it has nothing of its own to send. */
    bool owes_drain = !atlas->threads || !outbox->concurrent;
    for (bool more = true; more && (owes_drain || ag_pump_awaits_backend(pump, last));
         owes_drain = false) {
        bool awaits_page = ag_requests_any(&pump->requests, AG_WAITS_FOR_PAGE);
        ag_hand_over(atlas);
        ag_drain_for_flush(atlas, awaits_page);
        more = ag_outbox_await_notice(outbox, notices);
        ag_owner_lock_take(&atlas->owner_lock);
        notices = outbox->notice_count;
        ag_pump_follow_up(pump, last);
    }
}

ag_status ag_atlas_flush(ag_atlas *atlas, ag_miss *misses, size_t *miss_count)
{
    ag_status status = misses && !miss_count ? AG_BAD_ARGUMENT : ag_check_may_own(atlas);
    if (status != AG_OK)
        return status;
    ag_ledger *ledger = &atlas->shared.ledger;
    ag_mutex_lock(&ledger->lock);
    ag_serial last = ledger->last_serial;
    ag_mutex_unlock(&ledger->lock);
    atlas->schedule.flushes++;

    publish_up_to(atlas, last);
    status = ag_pump_name_misses(&atlas->pump, last, misses, miss_count);
    end_call(atlas);
    return status;
}

void ag_atlas_tick(ag_atlas *atlas)
{
    ag_uses_tick(&atlas->shared.uses);
    ag_call_owner(atlas);
}

void ag_atlas_set_move_budget(ag_atlas *atlas, uint64_t texels)
{
    atlas->shared.move_budget = texels;
}
