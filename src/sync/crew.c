#include "sync/crew.h"

#include "base/desc.h"
#include "base/geometry.h"
#include "base/heap.h"
#include "base/log.h"
#include "platform/clock.h"

enum { DEFAULT_WORKERS = 2, DEFAULT_GRACE_INTERVAL_US = 1000, THREADS_BESIDE_WORKERS = 3 };

/* NOLINTNEXTLINE(*.Padding): what different threads write lies on different cache lines. */
struct ag_threads {
    ag_heap heap;
    ag_logger logger;
    bool spin;
    uint64_t grace_interval;
    uint32_t workers, started;
    ag_thread threads[AG_MAX_WORKERS + THREADS_BESIDE_WORKERS];
    atomic_bool stopping;
    ag_bell stop_bell;

    ag_roster owner, upkeep, reclaimer;

    /* For `jobs`, and what each member knows of workers. Never held over a member's function. */
    alignas(AG_CACHE_LINE) ag_mutex jobs_lock;
    ag_cond job_posted, job_ended;
    ag_link jobs;
};

/* Reads the bell before a round of work, unless it is time to stop. */
static bool begin_round(ag_threads *crew, const ag_roster *roster, uint32_t *seen)
{
    *seen = ag_bell_read(&roster->bell);
    return !atomic_load(&crew->stopping);
}

/* Returns when the next step is due. */
static uint64_t step_members(ag_threads *crew)
{
    uint64_t next = AG_NEVER;
    AG_EACH_VISIT(entry, &crew->owner) {
        ag_member *member = AG_CONTAINER(entry, ag_member, for_owner);
        bool summoned = ag_roster_take_request(entry);
        if (summoned || (member->next_step != AG_NEVER && member->next_step <= ag_now()))
            member->next_step = member->step(member, summoned);
        next = AG_MIN(next, member->next_step);
    }
    return next;
}

static void *run_owner(void *argument)
{
    ag_threads *crew = argument;
    if (!crew->spin)
        ag_schedule_as_responsive();
    for (uint32_t seen; begin_round(crew, &crew->owner, &seen);) {
        uint64_t next = step_members(crew);
        if (crew->spin)
            ag_bell_spin(&crew->owner.bell, seen, next);
        else
            ag_bell_wait(&crew->owner.bell, seen, next);
    }
    return NULL;
}

static void *run_upkeep(void *argument)
{
    ag_threads *crew = argument;
    ag_schedule_as_background();
    for (uint32_t seen; begin_round(crew, &crew->upkeep, &seen);) {
        AG_EACH_VISIT(entry, &crew->upkeep) {
            ag_member *member = AG_CONTAINER(entry, ag_member, for_upkeep);
            if (ag_roster_take_request(entry) && member->upkeep)
                member->upkeep(member);
        }
        ag_bell_wait(&crew->upkeep.bell, seen, AG_NEVER);
    }
    return NULL;
}

/* Returns whether any member needs a grace period. */
static bool note_stamps(ag_threads *crew)
{
    bool wanted = false;
    AG_EACH_VISIT(entry, &crew->reclaimer) {
        ag_member *member = AG_CONTAINER(entry, ag_member, for_reclaimer);
        for (size_t at = 0; at < AG_MEMBER_GRACES; at++) {
            member->stamps[at] = ag_grace_newest(member->graces[at]);
            wanted |= member->stamps[at] > ag_grace_passed(member->graces[at]);
        }
    }
    return wanted;
}

/* A member that joined since the stamps were noted has zeros. */
static void pass_stamps(ag_threads *crew)
{
    AG_EACH_VISIT(entry, &crew->reclaimer) {
        ag_member *member = AG_CONTAINER(entry, ag_member, for_reclaimer);
        bool passed = false;
        for (size_t at = 0; at < AG_MEMBER_GRACES; at++) {
            passed |= member->stamps[at] > ag_grace_passed(member->graces[at]);
            ag_grace_pass(member->graces[at], member->stamps[at]);
        }
        if (passed)
            ag_crew_summon_owner(crew, member);
    }
}

/* One synchronize serves every member, however much each has retired. */
static void *run_reclaimer(void *argument)
{
    ag_threads *crew = argument;
    for (uint32_t seen; begin_round(crew, &crew->reclaimer, &seen);) {
        if (!note_stamps(crew)) {
            ag_bell_wait(&crew->reclaimer.bell, seen, AG_NEVER);
            continue;
        }
        ag_rcu_synchronize();
        pass_stamps(crew);
        ag_bell_wait(&crew->stop_bell, 0, ag_deadline_in(crew->grace_interval));
    }
    return NULL;
}

static void *run_worker(void *argument)
{
    ag_threads *crew = argument;
    ag_mutex_lock(&crew->jobs_lock);
    while (!atomic_load(&crew->stopping)) {
        ag_link *job = ag_list_pop(&crew->jobs);
        if (!job) {
            ag_cond_wait(&crew->job_posted, &crew->jobs_lock, AG_NEVER);
            continue;
        }
        ag_member *member = AG_CONTAINER(job, ag_member, among_jobs);
        if (--member->workers_wanted)
            ag_list_insert_before(&crew->jobs, job);
        member->workers_busy++;
        ag_mutex_unlock(&crew->jobs_lock);
        member->work(member);
        ag_mutex_lock(&crew->jobs_lock);
        if (--member->workers_busy == 0 && member->refuses_workers)
            ag_cond_broadcast(&crew->job_ended);
    }
    ag_mutex_unlock(&crew->jobs_lock);
    return NULL;
}

static bool start_thread(ag_threads *crew, void *(*run)(void *), const char *name)
{
    bool started = ag_thread_start(&crew->threads[crew->started], name, run, crew);
    crew->started += started;
    return started;
}

static bool start_threads(ag_threads *crew)
{
    bool started = start_thread(crew, run_owner, "ag-owner") &&
                   start_thread(crew, run_upkeep, "ag-upkeep") &&
                   start_thread(crew, run_reclaimer, "ag-reclaimer");
    for (uint32_t worker = 0; started && worker < crew->workers; worker++)
        started = start_thread(crew, run_worker, "ag-worker");
    return started;
}

static void stop_threads(ag_threads *crew)
{
    ag_mutex_lock(&crew->jobs_lock);
    atomic_store(&crew->stopping, true);
    ag_mutex_unlock(&crew->jobs_lock);
    ag_cond_broadcast(&crew->job_posted);
    ag_bell_ring(&crew->owner.bell);
    ag_bell_ring(&crew->upkeep.bell);
    ag_bell_ring(&crew->reclaimer.bell);
    ag_bell_ring(&crew->stop_bell);
    for (uint32_t thread = 0; thread < crew->started; thread++)
        ag_thread_join(&crew->threads[thread]);
}

/* Goes on after a failure, so that destroy() need not know how far it came. */
static bool init_locks(ag_threads *crew)
{
    ag_mutex_init(&crew->jobs_lock);
    ag_list_init(&crew->jobs);
    bool made = ag_roster_init(&crew->owner);
    made &= ag_roster_init(&crew->upkeep);
    made &= ag_roster_init(&crew->reclaimer);
    return made && ag_cond_init(&crew->job_posted) && ag_cond_init(&crew->job_ended);
}

static void destroy(ag_threads *crew)
{
    if (crew->started)
        stop_threads(crew);
    ag_roster_release(&crew->owner);
    ag_roster_release(&crew->upkeep);
    ag_roster_release(&crew->reclaimer);
    ag_cond_release(&crew->job_posted);
    ag_cond_release(&crew->job_ended);
    ag_mutex_release(&crew->jobs_lock);
    ag_free_with_heap(crew, sizeof *crew);
}

ag_status ag_threads_create(const ag_threads_desc *desc, ag_threads **threads)
{
    if (!threads)
        return AG_BAD_ARGUMENT;
    *threads = NULL;
    ag_threads_desc known;
    if (!ag_desc_read(&known, sizeof known, desc))
        return AG_BAD_ARGUMENT;
    ag_logger logger = ag_logger_from(known.logger);
    if (known.flags & ~(AG_THREADS_SPIN | AG_THREADS_NO_WORKERS))
        return AG_REFUSE(&logger, AG_BAD_ARGUMENT, "unknown thread flags in %#x", known.flags);
    if (known.workers > AG_MAX_WORKERS)
        return AG_REFUSE(&logger, AG_LIMIT, "%u workers are past AG_MAX_WORKERS", known.workers);
    void *memory;
    ag_status status = ag_alloc_with_heap(known.allocator, sizeof(ag_threads), &memory);
    if (status != AG_OK)
        return status;

    ag_threads *crew = memory;
    crew->logger = logger;
    crew->spin = known.flags & AG_THREADS_SPIN;
    crew->grace_interval =
        UINT64_C(1000) * AG_OR(known.grace_interval_us, DEFAULT_GRACE_INTERVAL_US);
    crew->workers = known.flags & AG_THREADS_NO_WORKERS ? 0 : AG_OR(known.workers, DEFAULT_WORKERS);
    if (!init_locks(crew) || !start_threads(crew)) {
        destroy(crew);
        return AG_REFUSE(&logger, AG_NO_THREAD, "the system refused to start a thread");
    }
    *threads = crew;
    return AG_OK;
}

ag_status ag_threads_destroy(ag_threads *threads)
{
    if (!threads)
        return AG_OK;
    if (ag_rcu_inside())
        return AG_REFUSE(&threads->logger, AG_WOULD_DEADLOCK, "cannot wait inside a read section");
    if (!ag_roster_is_empty(&threads->reclaimer))
        return AG_REFUSE(&threads->logger, AG_BUSY, "an atlas still uses the threads");
    destroy(threads);
    return AG_OK;
}

/* The reclaimer's roster is the first that a member joins and the last that it leaves. */
void ag_crew_join(ag_threads *crew, ag_member *member)
{
    member->next_step = AG_NEVER;
    ag_list_init(&member->among_jobs);
    ag_roster_add(&crew->reclaimer, &member->for_reclaimer);
    ag_roster_add(&crew->owner, &member->for_owner);
    ag_roster_add(&crew->upkeep, &member->for_upkeep);
}

static void leave_workers(ag_threads *crew, ag_member *member)
{
    ag_mutex_lock(&crew->jobs_lock);
    member->refuses_workers = true;
    ag_list_unlink(&member->among_jobs);
    while (member->workers_busy)
        ag_cond_wait(&crew->job_ended, &crew->jobs_lock, AG_NEVER);
    ag_mutex_unlock(&crew->jobs_lock);
}

void ag_crew_leave(ag_threads *crew, ag_member *member)
{
    ag_roster_remove(&crew->upkeep, &member->for_upkeep);
    ag_roster_remove(&crew->owner, &member->for_owner);
    leave_workers(crew, member);
    ag_roster_remove(&crew->reclaimer, &member->for_reclaimer);
}

uint32_t ag_crew_worker_count(const ag_threads *crew)
{
    return crew->workers;
}

void ag_crew_summon_owner(ag_threads *crew, ag_member *member)
{
    ag_roster_request(&crew->owner, &member->for_owner);
}

void ag_crew_summon_upkeep(ag_threads *crew, ag_member *member)
{
    ag_roster_request(&crew->upkeep, &member->for_upkeep);
}

void ag_crew_summon_workers(ag_threads *crew, ag_member *member, size_t count)
{
    ag_mutex_lock(&crew->jobs_lock);
    size_t idle = member->refuses_workers ? 0 : crew->workers - member->workers_wanted;
    size_t more = AG_MIN(count, idle);
    if (more && !member->workers_wanted)
        ag_list_insert_before(&crew->jobs, &member->among_jobs);
    member->workers_wanted += (uint32_t)more;
    ag_mutex_unlock(&crew->jobs_lock);
    while (more--)
        ag_cond_signal(&crew->job_posted);
}

void ag_crew_summon_reclaimer(ag_threads *crew)
{
    ag_bell_ring(&crew->reclaimer.bell);
}
