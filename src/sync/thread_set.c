#include "sync/thread_set.h"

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
    ag_event_count stop_events;

    ag_client_list owner, upkeep, reclaimer;

    /* For `jobs`, and what each client knows of workers. Never held over a client's function. */
    alignas(AG_CACHE_LINE) ag_mutex jobs_lock;
    ag_cond job_posted, job_ended;
    ag_link jobs;
};

/* Reads the event count before a round of work, unless it is time to stop. */
static bool begin_round(ag_threads *set, const ag_client_list *list, uint32_t *seen)
{
    *seen = ag_event_count_read(&list->events);
    return !atomic_load(&set->stopping);
}

/* Returns when the next step is due. */
static uint64_t step_clients(ag_threads *set)
{
    uint64_t next = AG_NEVER;
    AG_EACH_VISIT(entry, &set->owner) {
        ag_client *client = AG_CONTAINER(entry, ag_client, for_owner);
        bool woken = ag_client_list_take_request(entry);
        if (woken || (client->next_step != AG_NEVER && client->next_step <= ag_now()))
            client->next_step = client->step(client, woken);
        next = AG_MIN(next, client->next_step);
    }
    return next;
}

static void *run_owner(void *argument)
{
    ag_threads *set = argument;
    if (!set->spin)
        ag_schedule_as_responsive();
    for (uint32_t seen; begin_round(set, &set->owner, &seen);) {
        uint64_t next = step_clients(set);
        if (set->spin)
            ag_event_count_spin(&set->owner.events, seen, next);
        else
            ag_event_count_wait(&set->owner.events, seen, next);
    }
    return NULL;
}

static void *run_upkeep(void *argument)
{
    ag_threads *set = argument;
    ag_schedule_as_background();
    for (uint32_t seen; begin_round(set, &set->upkeep, &seen);) {
        AG_EACH_VISIT(entry, &set->upkeep) {
            ag_client *client = AG_CONTAINER(entry, ag_client, for_upkeep);
            if (ag_client_list_take_request(entry) && client->upkeep)
                client->upkeep(client);
        }
        ag_event_count_wait(&set->upkeep.events, seen, AG_NEVER);
    }
    return NULL;
}

/* Returns whether any client needs a grace period. */
static bool note_stamps(ag_threads *set)
{
    bool wanted = false;
    AG_EACH_VISIT(entry, &set->reclaimer) {
        ag_client *client = AG_CONTAINER(entry, ag_client, for_reclaimer);
        for (size_t at = 0; at < AG_CLIENT_GRACES; at++) {
            client->stamps[at] = ag_grace_newest(client->graces[at]);
            wanted |= client->stamps[at] > ag_grace_passed(client->graces[at]);
        }
    }
    return wanted;
}

/* A client that joined since the stamps were noted has zeros. */
static void pass_stamps(ag_threads *set)
{
    AG_EACH_VISIT(entry, &set->reclaimer) {
        ag_client *client = AG_CONTAINER(entry, ag_client, for_reclaimer);
        bool passed = false;
        for (size_t at = 0; at < AG_CLIENT_GRACES; at++) {
            passed |= client->stamps[at] > ag_grace_passed(client->graces[at]);
            ag_grace_pass(client->graces[at], client->stamps[at]);
        }
        if (passed)
            ag_threads_wake_owner(set, client);
    }
}

/* One synchronize serves every client, however much each has retired. */
static void *run_reclaimer(void *argument)
{
    ag_threads *set = argument;
    for (uint32_t seen; begin_round(set, &set->reclaimer, &seen);) {
        if (!note_stamps(set)) {
            ag_event_count_wait(&set->reclaimer.events, seen, AG_NEVER);
            continue;
        }
        ag_rcu_synchronize();
        pass_stamps(set);
        ag_event_count_wait(&set->stop_events, 0, ag_deadline_in(set->grace_interval));
    }
    return NULL;
}

static void *run_worker(void *argument)
{
    ag_threads *set = argument;
    ag_mutex_lock(&set->jobs_lock);
    while (!atomic_load(&set->stopping)) {
        ag_link *job = ag_list_pop(&set->jobs);
        if (!job) {
            ag_cond_wait(&set->job_posted, &set->jobs_lock, AG_NEVER);
            continue;
        }
        ag_client *client = AG_CONTAINER(job, ag_client, among_jobs);
        if (--client->workers_wanted)
            ag_list_insert_before(&set->jobs, job);
        client->workers_busy++;
        ag_mutex_unlock(&set->jobs_lock);
        client->work(client);
        ag_mutex_lock(&set->jobs_lock);
        if (--client->workers_busy == 0 && client->refuses_workers)
            ag_cond_broadcast(&set->job_ended);
    }
    ag_mutex_unlock(&set->jobs_lock);
    return NULL;
}

static bool start_thread(ag_threads *set, void *(*run)(void *), const char *name)
{
    bool started = ag_thread_start(&set->threads[set->started], name, run, set);
    set->started += started;
    return started;
}

static bool start_threads(ag_threads *set)
{
    bool started = start_thread(set, run_owner, "ag-owner") &&
                   start_thread(set, run_upkeep, "ag-upkeep") &&
                   start_thread(set, run_reclaimer, "ag-reclaimer");
    for (uint32_t worker = 0; started && worker < set->workers; worker++)
        started = start_thread(set, run_worker, "ag-worker");
    return started;
}

static void stop_threads(ag_threads *set)
{
    ag_mutex_lock(&set->jobs_lock);
    atomic_store(&set->stopping, true);
    ag_mutex_unlock(&set->jobs_lock);
    ag_cond_broadcast(&set->job_posted);
    ag_event_count_signal(&set->owner.events);
    ag_event_count_signal(&set->upkeep.events);
    ag_event_count_signal(&set->reclaimer.events);
    ag_event_count_signal(&set->stop_events);
    for (uint32_t thread = 0; thread < set->started; thread++)
        ag_thread_join(&set->threads[thread]);
}

/* Goes on after a failure, so that destroy() need not know how far it came. */
static bool init_locks(ag_threads *set)
{
    ag_mutex_init(&set->jobs_lock);
    ag_list_init(&set->jobs);
    bool made = ag_client_list_init(&set->owner);
    made &= ag_client_list_init(&set->upkeep);
    made &= ag_client_list_init(&set->reclaimer);
    return made && ag_cond_init(&set->job_posted) && ag_cond_init(&set->job_ended);
}

static void destroy(ag_threads *set)
{
    if (set->started)
        stop_threads(set);
    ag_client_list_release(&set->owner);
    ag_client_list_release(&set->upkeep);
    ag_client_list_release(&set->reclaimer);
    ag_cond_release(&set->job_posted);
    ag_cond_release(&set->job_ended);
    ag_mutex_release(&set->jobs_lock);
    ag_free_with_heap(set, sizeof *set);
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

    ag_threads *set = memory;
    set->logger = logger;
    set->spin = known.flags & AG_THREADS_SPIN;
    set->grace_interval =
        UINT64_C(1000) * AG_OR(known.grace_interval_us, DEFAULT_GRACE_INTERVAL_US);
    set->workers = known.flags & AG_THREADS_NO_WORKERS ? 0 : AG_OR(known.workers, DEFAULT_WORKERS);
    if (!init_locks(set) || !start_threads(set)) {
        destroy(set);
        return AG_REFUSE(&logger, AG_NO_THREAD, "the system refused to start a thread");
    }
    *threads = set;
    return AG_OK;
}

ag_status ag_threads_destroy(ag_threads *threads)
{
    if (!threads)
        return AG_OK;
    if (ag_rcu_inside())
        return AG_REFUSE(&threads->logger, AG_WOULD_DEADLOCK, "cannot wait inside a read section");
    if (!ag_client_list_is_empty(&threads->reclaimer))
        return AG_REFUSE(&threads->logger, AG_BUSY, "an atlas still uses the threads");
    destroy(threads);
    return AG_OK;
}

/* The reclaimer's list is the first that a client joins and the last that it leaves. */
void ag_threads_attach(ag_threads *set, ag_client *client)
{
    client->next_step = AG_NEVER;
    ag_list_init(&client->among_jobs);
    ag_client_list_add(&set->reclaimer, &client->for_reclaimer);
    ag_client_list_add(&set->owner, &client->for_owner);
    ag_client_list_add(&set->upkeep, &client->for_upkeep);
}

static void leave_workers(ag_threads *set, ag_client *client)
{
    ag_mutex_lock(&set->jobs_lock);
    client->refuses_workers = true;
    ag_list_unlink(&client->among_jobs);
    while (client->workers_busy)
        ag_cond_wait(&set->job_ended, &set->jobs_lock, AG_NEVER);
    ag_mutex_unlock(&set->jobs_lock);
}

void ag_threads_detach(ag_threads *set, ag_client *client)
{
    ag_client_list_remove(&set->upkeep, &client->for_upkeep);
    ag_client_list_remove(&set->owner, &client->for_owner);
    leave_workers(set, client);
    ag_client_list_remove(&set->reclaimer, &client->for_reclaimer);
}

uint32_t ag_threads_worker_count(const ag_threads *set)
{
    return set->workers;
}

void ag_threads_wake_owner(ag_threads *set, ag_client *client)
{
    ag_client_list_request(&set->owner, &client->for_owner);
}

void ag_threads_wake_upkeep(ag_threads *set, ag_client *client)
{
    ag_client_list_request(&set->upkeep, &client->for_upkeep);
}

void ag_threads_wake_workers(ag_threads *set, ag_client *client, size_t count)
{
    ag_mutex_lock(&set->jobs_lock);
    size_t idle = client->refuses_workers ? 0 : set->workers - client->workers_wanted;
    size_t more = AG_MIN(count, idle);
    if (more && !client->workers_wanted)
        ag_list_insert_before(&set->jobs, &client->among_jobs);
    client->workers_wanted += (uint32_t)more;
    ag_mutex_unlock(&set->jobs_lock);
    while (more--)
        ag_cond_signal(&set->job_posted);
}

void ag_threads_wake_reclaimer(ag_threads *set)
{
    ag_event_count_signal(&set->reclaimer.events);
}
