/* Who is woken for what.
 *
 * A host that flushes in every frame does the owner's work itself. To wake the owner thread for
 * that work too would cost the frame a system call, and often a wait for the owner lock. So while
 * flushes keep coming the owner thread dozes: callers do not wake it, and it makes its pass only
 * after a whole doze without a flush. What someone is waiting for ends a doze at once. */
#include "api/api.h"

#include "platform/clock.h"

/* Longer than a busy frame takes from its first add to its flush. */
#define DOZE (4 * AG_MILLISECOND)
/* A host whose last flush was longer ago is not expected to flush again. */
#define LONGEST_FRAME (50 * AG_MILLISECOND)

void ag_wake_host(const ag_atlas *atlas)
{
    const ag_atlas_desc *desc = &atlas->shared.settings.desc;
    if (desc->wake)
        desc->wake(desc->user);
}

void ag_call_owner(ag_atlas *atlas)
{
    if (!atlas->threads)
        ag_wake_host(atlas);
    /* [doze] Sequentially consistent; pairs with the store in ag_doze_until(). Whoever still reads
     * true has done its part before the pass that follows that store. */
    else if (!atomic_load(&atlas->schedule.dozing))
        ag_threads_wake_owner(atlas->threads, &atlas->client);
}

void ag_call_owner_now(ag_atlas *atlas)
{
    if (!atlas->threads) {
        ag_wake_host(atlas);
        return;
    }
    atomic_store(&atlas->schedule.urgent, true);
    ag_threads_wake_owner(atlas->threads, &atlas->client);
}

void ag_call_backend(ag_atlas *atlas, size_t batches)
{
    if (!atlas->threads || !atlas->shared.outbox.concurrent)
        ag_wake_host(atlas);
    else if (ag_threads_worker_count(atlas->threads))
        ag_threads_wake_workers(atlas->threads, &atlas->client, batches);
    else
        ag_call_owner_now(atlas);
}

static bool should_doze(ag_schedule *schedule, bool woken)
{
    if (atomic_exchange(&schedule->urgent, false) || schedule->waiters)
        return false;
    uint64_t now = ag_now(), flushes = schedule->flushes;
    bool dozing = schedule->dozing, flushed = flushes != schedule->flushes_seen;
    if (dozing && now < schedule->doze_end)
        return true;
    if (flushed)
        schedule->last_flush_time = now;
    schedule->flushes_seen = flushes;
    schedule->doze_end = now + DOZE;
    return dozing ? flushed : woken && flushes && now - schedule->last_flush_time < LONGEST_FRAME;
}

uint64_t ag_doze_until(ag_atlas *atlas, bool woken)
{
    ag_schedule *schedule = &atlas->schedule;
    bool dozes = should_doze(schedule, woken);
    /* [doze] Without it a caller could leave its work to a thread that has gone to sleep. */
    if (dozes != schedule->dozing)
        atomic_store(&schedule->dozing, dozes);
    return dozes ? schedule->doze_end : 0;
}

void ag_hand_over(ag_atlas *atlas)
{
    ag_pump *pump = &atlas->pump;
    bool has_news = pump->has_news, upkeep = atlas->threads && ag_pump_start_upkeep(pump);
    size_t batches = atlas->shared.outbox.unannounced;
    pump->has_news = false;
    atlas->shared.outbox.unannounced = 0;
    ag_owner_lock_drop(&atlas->owner_lock);
    if (batches)
        ag_call_backend(atlas, batches);
    if (upkeep)
        ag_threads_wake_upkeep(atlas->threads, &atlas->client);
    if (atlas->threads && ag_wants_grace(pump))
        ag_threads_wake_reclaimer(atlas->threads);
    if (has_news)
        ag_wake_host(atlas);
}

ag_status ag_check_may_own(const ag_atlas *atlas)
{
    if (!atlas)
        return AG_BAD_ARGUMENT;
    if (ag_holds_an_owner_lock())
        return AG_REFUSE(ag_logger_of(atlas), AG_WOULD_DEADLOCK,
                         "a callback cannot wait for the owner");
    return AG_OK;
}

ag_status ag_check_may_wait(const ag_atlas *atlas)
{
    if (atlas && ag_rcu_inside())
        return AG_REFUSE(ag_logger_of(atlas), AG_WOULD_DEADLOCK,
                         "cannot wait inside a read section");
    return ag_check_may_own(atlas);
}
