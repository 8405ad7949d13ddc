/* Who does the owner's work, and when: its thread, or a caller that steps, waits or flushes.
 *
 * A flush does the work itself instead of waking the owner thread and sleeping. That saves a frame
 * two wake-ups, and makes an atlas with threads and one without the same code. */
#include "service/service.h"

/* Releasing a snapshot wakes nobody, so while one holds space the owner looks now and then. */
#define FIRST_NAP (4 * AG_MILLISECOND)
#define NAP_WHILE_NEEDED (16 * AG_MILLISECOND)
#define LAST_NAP (512 * AG_MILLISECOND)

void ag_wake_host(const ag_atlas *atlas)
{
    if (atlas->desc.wake)
        atlas->desc.wake(atlas->desc.user);
}

void ag_summon_owner(ag_atlas *atlas)
{
    if (atlas->threads)
        ag_crew_summon_owner(atlas->threads, &atlas->member);
    else
        ag_wake_host(atlas);
}

ag_status ag_check_may_own(const ag_atlas *atlas)
{
    if (!atlas)
        return AG_BAD_ARGUMENT;
    if (ag_role_is_being_played())
        return AG_REFUSE(&atlas->logger, AG_WOULD_DEADLOCK, "a callback cannot wait for the owner");
    return AG_OK;
}

ag_status ag_check_may_wait(const ag_atlas *atlas)
{
    if (atlas && ag_rcu_inside())
        return AG_REFUSE(&atlas->logger, AG_WOULD_DEADLOCK, "cannot wait inside a read section");
    return ag_check_may_own(atlas);
}

/* Drops the role, and calls for whoever has to follow up on the passes made with it. */
static void hand_over(ag_atlas *atlas)
{
    bool has_news = atlas->owner.has_news;
    atlas->owner.has_news = false;
    ag_role_drop(&atlas->owner_role);
    if (atlas->threads && ag_wants_grace(atlas))
        ag_crew_summon_reclaimer(atlas->threads);
    if (has_news)
        ag_wake_host(atlas);
}

/* A removal or an eviction is left over from a pass only when memory ran out. */
static bool has_leftovers(const ag_owner *owner)
{
    return !ag_list_is_empty(&owner->removals) || owner->condemned_count;
}

static uint64_t next_look(ag_atlas *atlas, bool summoned)
{
    ag_owner *owner = &atlas->owner;
    owner->nap = summoned ? FIRST_NAP : 2 * owner->nap;
    bool held = ag_gate_waits_for_holders(atlas->gate);
    if (has_leftovers(owner) || (held && !ag_list_is_empty(&owner->roomless)))
        owner->nap = AG_MIN(owner->nap, NAP_WHILE_NEEDED);
    else if (!held || owner->nap > LAST_NAP)
        return AG_NEVER;
    return ag_deadline_in(owner->nap);
}

uint64_t ag_step_for_crew(ag_member *member, bool summoned)
{
    ag_atlas *atlas = AG_CONTAINER(member, ag_atlas, member);
    ag_role_take(&atlas->owner_role);
    ag_owner_pass(atlas, 0);
    uint64_t next = next_look(atlas, summoned);
    hand_over(atlas);
    if (!ag_crew_worker_count(atlas->threads))
        ag_outbox_drain(&atlas->outbox, true);
    return next;
}

void ag_work_for_crew(ag_member *member)
{
    ag_outbox_drain(&AG_CONTAINER(member, ag_atlas, member)->outbox, true);
}

/* After a pass on a caller's thread, what needs a timer is left to the owner thread. */
static void hand_back(ag_atlas *atlas)
{
    const ag_owner *owner = &atlas->owner;
    bool needs_timer = has_leftovers(owner) || !ag_list_is_empty(&owner->roomless);
    hand_over(atlas);
    if (needs_timer && atlas->threads)
        ag_summon_owner(atlas);
}

static void step_until_idle(ag_atlas *atlas)
{
    do {
        ag_role_take(&atlas->owner_role);
        ag_owner_pass(atlas, 0);
        hand_back(atlas);
        ag_outbox_drain(&atlas->outbox, true);
    } while (!ag_mpsc_is_empty(&atlas->inbox) || !ag_mpsc_is_empty(&atlas->outbox.notices));
}

ag_status ag_atlas_step(ag_atlas *atlas)
{
    ag_status status = ag_check_may_own(atlas);
    if (status == AG_OK)
        step_until_idle(atlas);
    return status;
}

bool ag_reclaim(ag_atlas *atlas)
{
    if (!ag_wants_grace(atlas))
        return false;
    uint64_t snapshots = ag_grace_newest(&atlas->mapping->grace);
    uint64_t keys = ag_grace_newest(&atlas->keys.grace);
    ag_rcu_synchronize();
    ag_grace_pass(&atlas->mapping->grace, snapshots);
    ag_grace_pass(&atlas->keys.grace, keys);
    return true;
}

ag_status ag_atlas_reclaim(ag_atlas *atlas)
{
    ag_status status = ag_check_may_wait(atlas);
    if (status == AG_OK && ag_reclaim(atlas))
        ag_summon_owner(atlas);
    return status;
}

bool ag_await_ledger(ag_atlas *atlas, uint64_t deadline)
{
    if (atlas->threads)
        return ag_ledger_sleep(&atlas->ledger, deadline);
    ag_mutex_unlock(&atlas->ledger.lock);
    ag_reclaim(atlas);
    step_until_idle(atlas);
    ag_mutex_lock(&atlas->ledger.lock);
    return ag_wants_grace(atlas) && ag_now() < deadline;
}

ag_status ag_atlas_wait(ag_atlas *atlas, ag_serial serial, uint64_t timeout_ns)
{
    ag_status status = timeout_ns || !atlas ? ag_check_may_wait(atlas) : AG_OK;
    if (status != AG_OK)
        return status;
    uint64_t deadline = timeout_ns ? ag_deadline_in(timeout_ns) : 0;
    ag_mutex_lock(&atlas->ledger.lock);
    for (bool more = timeout_ns;
         (status = ag_ledger_outcome(&atlas->ledger, serial)) == AG_PENDING && more;)
        more = ag_await_ledger(atlas, deadline);
    ag_mutex_unlock(&atlas->ledger.lock);
    return status;
}

/* Whether draining, or a drain under way, can bring a request that is due any nearer. */
static bool flush_awaits_backend(const ag_atlas *atlas, ag_serial last)
{
    AG_EACH_LINK(link, &atlas->owner.outgrown)
        if (ag_request_in_stage(link)->due <= last)
            return true;
    return ag_uploads_are_out(atlas, last, true);
}

/* Returns with the role taken. */
static void publish_up_to(ag_atlas *atlas, ag_serial last)
{
    ag_outbox *outbox = &atlas->outbox;
    /* Where only a flush drains, it must do so even if it has nothing of its own to send. */
    bool owes_drain = !atlas->threads || !ag_outbox_is_concurrent(outbox);
    for (bool more = true;; owes_drain = false) {
        ag_role_take(&atlas->owner_role);
        uint64_t notices = outbox->notice_count;
        ag_owner_pass(atlas, last);
        if (!more || !(owes_drain || flush_awaits_backend(atlas, last)))
            return;
        hand_over(atlas);
        ag_outbox_drain_for_flush(atlas);
        more = ag_outbox_await_notice(outbox, notices);
    }
}

ag_status ag_atlas_flush(ag_atlas *atlas, ag_miss *misses, size_t *miss_count)
{
    ag_status status = misses && !miss_count ? AG_BAD_ARGUMENT : ag_check_may_own(atlas);
    if (status != AG_OK)
        return status;
    ag_mutex_lock(&atlas->ledger.lock);
    ag_serial last = atlas->ledger.last_serial;
    ag_mutex_unlock(&atlas->ledger.lock);

    publish_up_to(atlas, last);
    ag_mutex_lock(&atlas->ledger.lock);
    status = ag_ledger_name_misses(&atlas->ledger, last, misses, miss_count);
    ag_mutex_unlock(&atlas->ledger.lock);
    hand_back(atlas);
    return status;
}

void ag_atlas_tick(ag_atlas *atlas)
{
    ag_uses_tick(&atlas->uses);
    ag_summon_owner(atlas);
}

void ag_atlas_set_move_budget(ag_atlas *atlas, uint64_t texels)
{
    atlas->move_budget = texels;
}
