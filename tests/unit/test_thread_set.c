/* The threads behind ag_threads, serving clients that only count and wait. */
#include "platform/clock.h"
#include "support/testing.h"
#include "sync/thread_set.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

#define AWAIT(condition)                                                                           \
    for (uint64_t deadline_ = ag_deadline_in(HANG_NS); !(condition); ag_yield())                   \
    REQUIRE_THAT(ag_now() < deadline_, "still not %s", #condition)

/* One of a client's three functions. */
typedef struct duty {
    atomic_uint begun, ended;
    atomic_bool stalls; /* until this is cleared */
    atomic_int policy;
    atomic_bool blocks_faults;
} duty;

typedef struct probe {
    ag_client client;
    ag_threads *set;
    ag_grace graces[AG_CLIENT_GRACES];
    duty step, upkeep, work;
    atomic_bool always_has_more_upkeep, has_left;
    atomic_uint posted, seen_by_step, seen_by_upkeep;
} probe;

static probe *probe_of(ag_client *client)
{
    return AG_CONTAINER(client, probe, client);
}

#if AG_LINUX_CALLS
static int scheduling_policy(void)
{
    int policy = -1;
    pthread_getschedparam(pthread_self(), &policy, &(struct sched_param){0});
    return policy;
}
#endif

static void perform(duty *task)
{
#if AG_LINUX_CALLS
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    task->blocks_faults = sigismember(&blocked, SIGSEGV);
    task->policy = scheduling_policy();
#endif
    task->begun++;
    AWAIT(!task->stalls);
    task->ended++;
}

static uint64_t step(ag_client *client, bool woken)
{
    probe *self = probe_of(client);
    REQUIRE(woken);
    self->seen_by_step = atomic_load_explicit(&self->posted, memory_order_relaxed);
    perform(&self->step);
    return AG_NEVER;
}

static void upkeep(ag_client *client)
{
    probe *self = probe_of(client);
    self->seen_by_upkeep = atomic_load_explicit(&self->posted, memory_order_relaxed);
    perform(&self->upkeep);
    if (self->always_has_more_upkeep)
        ag_threads_wake_upkeep(self->set, client);
}

static void work(ag_client *client)
{
    perform(&probe_of(client)->work);
}

static void prepare(probe *self, ag_threads *set)
{
    *self = (probe){.set = set,
                    .client = {.step = step,
                               .upkeep = upkeep,
                               .work = work,
                               .graces = {&self->graces[0], &self->graces[1]}}};
}

static void wake_all(probe *self)
{
    ag_threads_wake_owner(self->set, &self->client);
    ag_threads_wake_upkeep(self->set, &self->client);
    ag_threads_wake_workers(self->set, &self->client, 1);
}

static void *leave(void *argument)
{
    probe *self = argument;
    if (!self->has_left)
        ag_threads_detach(self->set, &self->client);
    self->has_left = true;
    return NULL;
}

/* Two clients of one set of threads. */
static probe *pair_create(void)
{
    probe *pair = must_allocate(2, sizeof *pair);
    ag_threads *set;
    REQUIRE_OK(ag_threads_create(NULL, &set));
    for (probe *each = pair; each < pair + 2; each++) {
        prepare(each, set);
        ag_threads_attach(set, &each->client);
    }
    return pair;
}

static void pair_destroy(probe *pair)
{
    leave(&pair[0]);
    leave(&pair[1]);
    REQUIRE_OK(ag_threads_destroy(pair->set));
    free(pair);
}

#define THREADS_TEST(name) FIXTURE_TEST(name, probe *pair, pair_create(), pair_destroy)

#if AG_LINUX_CALLS
THREADS_TEST(only_upkeep_runs_in_the_background_and_no_thread_blocks_faults)
{
    wake_all(pair);
    AWAIT(pair->step.ended && pair->upkeep.ended && pair->work.ended);
    assert_int_equal(pair->upkeep.policy, SCHED_BATCH);
    assert_int_equal(pair->step.policy, scheduling_policy());
    assert_false(pair->step.blocks_faults || pair->upkeep.blocks_faults ||
                 pair->work.blocks_faults);
    assert_int_equal(pair[1].step.begun + pair[1].upkeep.begun + pair[1].work.begun, 0);
}
#endif

THREADS_TEST(many_wakes_during_a_call_give_one_more_call)
{
    pair->step.stalls = pair->upkeep.stalls = true;
    wake_all(pair);
    AWAIT(pair->step.begun && pair->upkeep.begun);
    for (int again = 0; again < 100; again++)
        wake_all(pair);
    pair->step.stalls = pair->upkeep.stalls = false;
    /* Clients are served in turn, so these come after any further call of the first. */
    for (unsigned round = 1; round <= 3; round++) {
        wake_all(&pair[1]);
        AWAIT(pair[1].step.ended == round && pair[1].upkeep.ended == round);
    }
    assert_int_equal(pair->step.ended, 2);
    assert_int_equal(pair->upkeep.ended, 2);
}

TEST(a_request_that_is_pending_does_not_signal_again)
{
    ag_client_list list = {0};
    ag_client_entry entry = {0};
    assert_true(ag_client_list_init(&list));
    ag_client_list_add(&list, &entry);
    for (uint32_t signals = 1; signals <= 2; signals++) {
        ag_client_list_request(&list, &entry);
        ag_client_list_request(&list, &entry);
        assert_int_equal(ag_event_count_read(&list.events), signals);
        assert_true(ag_client_list_take_request(&entry));
        assert_false(ag_client_list_take_request(&entry));
    }
    ag_client_list_remove(&list, &entry);
    ag_client_list_release(&list);
}

THREADS_TEST(what_was_stored_before_a_wake_is_always_seen)
{
    for (unsigned burst = 0; burst < 2000 / SLOWDOWN; burst++) {
        for (unsigned at = 0; at <= burst % 50; at++) {
            atomic_store_explicit(&pair->posted, pair->posted + 1, memory_order_relaxed);
            ag_threads_wake_owner(pair->set, &pair->client);
            ag_threads_wake_upkeep(pair->set, &pair->client);
        }
        AWAIT(pair->seen_by_step == pair->posted && pair->seen_by_upkeep == pair->posted);
    }
}

THREADS_TEST(a_wake_from_before_joining_is_answered)
{
    leave(pair);
    prepare(pair, pair->set);
    ag_threads_wake_owner(pair->set, &pair->client);
    ag_threads_wake_upkeep(pair->set, &pair->client);
    wake_all(&pair[1]);
    AWAIT(pair[1].step.ended && pair[1].upkeep.ended);
    ag_threads_attach(pair->set, &pair->client);
    AWAIT(pair->step.ended && pair->upkeep.ended);
}

THREADS_TEST(endless_upkeep_starves_no_other_client_and_cannot_keep_one_from_leaving)
{
    pair[0].always_has_more_upkeep = pair[1].always_has_more_upkeep = true;
    wake_all(&pair[0]);
    wake_all(&pair[1]);
    AWAIT(pair[0].upkeep.ended > 100 && pair[1].upkeep.ended > 100);
    leave(&pair[0]);
    unsigned first = pair[0].upkeep.begun, second = pair[1].upkeep.ended;
    AWAIT(pair[1].upkeep.ended > second + 100);
    assert_int_equal(pair[0].upkeep.begun, first);
}

THREADS_TEST(the_owner_and_the_reclaimer_go_on_while_upkeep_and_a_worker_are_stalled)
{
    pair->upkeep.stalls = pair->work.stalls = true;
    wake_all(pair);
    AWAIT(pair->upkeep.begun && pair->work.begun && pair->step.ended);
    uint64_t stamp = ag_grace_stamp(&pair->graces[1]);
    ag_threads_wake_reclaimer(pair->set);
    AWAIT(pair->step.ended == 2);
    assert_int_equal(ag_grace_passed(&pair->graces[1]), stamp);
    leave(&pair[1]);
    pair->upkeep.stalls = pair->work.stalls = false;
}

THREADS_TEST(leaving_waits_for_each_function_that_is_running)
{
    duty *duties[] = {&pair->step, &pair->upkeep, &pair->work};
    for (size_t at = 0; at < COUNT_OF(duties); at++) {
        duties[at]->stalls = true;
        wake_all(pair);
        AWAIT(duties[at]->begun);
        pthread_t leaver = start_thread(leave, pair);
        usleep(20000); /* only so that a mistake has time to show */
        assert_false(pair->has_left);
        duties[at]->stalls = false;
        pthread_join(leaver, NULL);
        assert_int_equal(duties[at]->ended, 1);
        prepare(pair, pair->set);
        ag_threads_attach(pair->set, &pair->client);
    }
}

THREADS_TEST(a_client_needs_no_upkeep_function)
{
    leave(pair);
    prepare(pair, pair->set);
    pair->client.upkeep = NULL;
    ag_threads_attach(pair->set, &pair->client);
    wake_all(pair);
    for (unsigned round = 1; round <= 2; round++) {
        wake_all(&pair[1]);
        AWAIT(pair[1].upkeep.ended == round);
    }
    assert_false(pair->client.for_upkeep.requested);
}
