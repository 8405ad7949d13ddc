#include "sync/crew.h"

#include "base/desc.h"
#include "base/geometry.h"
#include "base/heap.h"
#include "base/log.h"
#include "sync/bell.h"
#include "sync/clock.h"

#include <pthread.h>
#include <signal.h>
#include <stdalign.h>

enum { DEFAULT_WORKERS = 2, DEFAULT_GRACE_INTERVAL_US = 1000 };

/* NOLINTNEXTLINE(*.Padding): what different threads write lies on different cache lines. */
struct ag_threads {
    ag_heap heap;
    ag_logger logger;
    bool spin;
    uint64_t grace_interval;
    uint32_t workers, started;
    pthread_t threads[AG_MAX_WORKERS + 2];

    alignas(AG_CACHE_LINE) ag_bell owner_bell;
    alignas(AG_CACHE_LINE) ag_bell reclaimer_bell, stop_bell;

    /* For the rest, and for the crew's part of each member. Never held over a member's function. */
    alignas(AG_CACHE_LINE) pthread_mutex_t lock;
    pthread_cond_t job_posted, member_unused;
    ag_link members, jobs;
    bool stopping;
};

static void stop_using(ag_threads *crew, ag_member *member)
{
    if (--member->users == 0 && member->leaving)
        pthread_cond_broadcast(&crew->member_unused);
}

/* Returns when the next step is due. */
static uint64_t step_members(ag_threads *crew)
{
    uint64_t next = AG_NEVER;
    /* A member in use stays linked, so its successor is read after the step. */
    for (ag_link *link = crew->members.next; link != &crew->members; link = link->next) {
        ag_member *member = AG_CONTAINER(link, ag_member, among_members);
        if (member->leaving)
            continue;
        bool summoned = atomic_exchange(&member->summoned, false);
        if (summoned || (member->next_step != AG_NEVER && member->next_step <= ag_now())) {
            member->users++;
            pthread_mutex_unlock(&crew->lock);
            uint64_t next_step = member->step(member, summoned);
            pthread_mutex_lock(&crew->lock);
            member->next_step = next_step;
            stop_using(crew, member);
        }
        next = AG_MIN(next, member->next_step);
    }
    return next;
}

static void *run_owner(void *argument)
{
    ag_threads *crew = argument;
    for (;;) {
        uint32_t seen = ag_bell_read(&crew->owner_bell);
        pthread_mutex_lock(&crew->lock);
        uint64_t next = step_members(crew);
        bool stopping = crew->stopping;
        pthread_mutex_unlock(&crew->lock);
        if (stopping)
            return NULL;
        if (crew->spin)
            ag_bell_spin(&crew->owner_bell, seen, next);
        else
            ag_bell_wait(&crew->owner_bell, seen, next);
    }
}

/* Returns whether any member needs a grace period. */
static bool note_stamps(ag_threads *crew)
{
    bool wanted = false;
    AG_EACH_LINK(link, &crew->members) {
        ag_member *member = AG_CONTAINER(link, ag_member, among_members);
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
    AG_EACH_LINK(link, &crew->members) {
        ag_member *member = AG_CONTAINER(link, ag_member, among_members);
        for (size_t at = 0; at < AG_MEMBER_GRACES; at++) {
            if (member->stamps[at] > ag_grace_passed(member->graces[at])) {
                ag_grace_pass(member->graces[at], member->stamps[at]);
                atomic_store(&member->summoned, true);
            }
        }
    }
}

/* One synchronize serves every member, however much each has retired. */
static void *run_reclaimer(void *argument)
{
    ag_threads *crew = argument;
    for (;;) {
        uint32_t seen = ag_bell_read(&crew->reclaimer_bell);
        pthread_mutex_lock(&crew->lock);
        bool wanted = note_stamps(crew), stopping = crew->stopping;
        pthread_mutex_unlock(&crew->lock);
        if (stopping)
            return NULL;
        if (!wanted) {
            ag_bell_wait(&crew->reclaimer_bell, seen, AG_NEVER);
            continue;
        }
        ag_rcu_synchronize();
        pthread_mutex_lock(&crew->lock);
        pass_stamps(crew);
        pthread_mutex_unlock(&crew->lock);
        ag_bell_ring(&crew->owner_bell);
        ag_bell_wait(&crew->stop_bell, 0, ag_deadline_in(crew->grace_interval));
    }
}

static void *run_worker(void *argument)
{
    ag_threads *crew = argument;
    pthread_mutex_lock(&crew->lock);
    while (!crew->stopping) {
        ag_link *job = ag_list_pop(&crew->jobs);
        if (!job) {
            pthread_cond_wait(&crew->job_posted, &crew->lock);
            continue;
        }
        ag_member *member = AG_CONTAINER(job, ag_member, among_jobs);
        if (--member->workers_wanted)
            ag_list_insert_before(&crew->jobs, job);
        member->users++;
        pthread_mutex_unlock(&crew->lock);
        member->work(member);
        pthread_mutex_lock(&crew->lock);
        stop_using(crew, member);
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

static bool start_thread(ag_threads *crew, void *(*run)(void *), const char *name)
{
    pthread_t *thread = &crew->threads[crew->started];
    if (pthread_create(thread, NULL, run, crew) != 0)
        return false;
    pthread_setname_np(*thread, name);
    crew->started++;
    return true;
}

/* A new thread inherits the mask, so the host's signals never land on one of these. */
static bool start_threads(ag_threads *crew)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = start_thread(crew, run_owner, "ag-owner") &&
                   start_thread(crew, run_reclaimer, "ag-reclaimer");
    for (uint32_t worker = 0; started && worker < crew->workers; worker++)
        started = start_thread(crew, run_worker, "ag-worker");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static void disband(ag_threads *crew)
{
    pthread_mutex_lock(&crew->lock);
    crew->stopping = true;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->job_posted);
    ag_bell_ring(&crew->owner_bell);
    ag_bell_ring(&crew->reclaimer_bell);
    ag_bell_ring(&crew->stop_bell);
    for (uint32_t thread = 0; thread < crew->started; thread++)
        pthread_join(crew->threads[thread], NULL);
    pthread_cond_destroy(&crew->job_posted);
    pthread_cond_destroy(&crew->member_unused);
    pthread_mutex_destroy(&crew->lock);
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
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->job_posted, NULL);
    pthread_cond_init(&crew->member_unused, NULL);
    ag_list_init(&crew->members);
    ag_list_init(&crew->jobs);
    if (!start_threads(crew)) {
        disband(crew);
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
    pthread_mutex_lock(&threads->lock);
    bool unused = ag_list_is_empty(&threads->members);
    pthread_mutex_unlock(&threads->lock);
    if (!unused)
        return AG_REFUSE(&threads->logger, AG_BUSY, "an atlas still uses the threads");
    disband(threads);
    return AG_OK;
}

void ag_crew_join(ag_threads *crew, ag_member *member)
{
    member->next_step = AG_NEVER;
    ag_list_init(&member->among_jobs);
    pthread_mutex_lock(&crew->lock);
    ag_list_insert_before(&crew->members, &member->among_members);
    pthread_mutex_unlock(&crew->lock);
}

void ag_crew_leave(ag_threads *crew, ag_member *member)
{
    pthread_mutex_lock(&crew->lock);
    member->leaving = true;
    ag_list_unlink(&member->among_jobs);
    while (member->users)
        pthread_cond_wait(&crew->member_unused, &crew->lock);
    ag_list_unlink(&member->among_members);
    pthread_mutex_unlock(&crew->lock);
}

uint32_t ag_crew_worker_count(const ag_threads *crew)
{
    return crew->workers;
}

void ag_crew_summon_owner(ag_threads *crew, ag_member *member)
{
    atomic_store(&member->summoned, true);
    ag_bell_ring(&crew->owner_bell);
}

void ag_crew_summon_workers(ag_threads *crew, ag_member *member, size_t count)
{
    pthread_mutex_lock(&crew->lock);
    size_t more = member->leaving ? 0 : AG_MIN(count, crew->workers - member->workers_wanted);
    if (more && !member->workers_wanted)
        ag_list_insert_before(&crew->jobs, &member->among_jobs);
    member->workers_wanted += (uint32_t)more;
    pthread_mutex_unlock(&crew->lock);
    while (more--)
        pthread_cond_signal(&crew->job_posted);
}

void ag_crew_summon_reclaimer(ag_threads *crew)
{
    ag_bell_ring(&crew->reclaimer_bell);
}
