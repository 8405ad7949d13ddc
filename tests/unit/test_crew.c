/* The threads behind ag_threads, serving members that only count and wait. */
#include "platform/clock.h"
#include "support/testing.h"
#include "sync/crew.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

#define AWAIT(condition)                                                                           \
    for (uint64_t deadline_ = ag_deadline_in(HANG_NS); !(condition); ag_yield())                   \
    REQUIRE_THAT(ag_now() < deadline_, "still not %s", #condition)

/* One of a member's three functions. */
typedef struct duty {
    atomic_uint begun, ended;
    atomic_bool stalls; /* until this is cleared */
    atomic_int policy;
    atomic_bool blocks_faults;
} duty;

typedef struct client {
    ag_member member;
    ag_threads *crew;
    ag_grace graces[AG_MEMBER_GRACES];
    duty step, upkeep, work;
    atomic_bool always_has_more_upkeep, has_left;
    atomic_uint posted, seen_by_step, seen_by_upkeep;
} client;

static client *client_of(ag_member *member)
{
    return AG_CONTAINER(member, client, member);
}

static void perform(duty *task)
{
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    task->blocks_faults = sigismember(&blocked, SIGSEGV);
    task->policy = sched_getscheduler(0);
    task->begun++;
    AWAIT(!task->stalls);
    task->ended++;
}

static uint64_t step(ag_member *member, bool summoned)
{
    client *self = client_of(member);
    REQUIRE(summoned);
    self->seen_by_step = atomic_load_explicit(&self->posted, memory_order_relaxed);
    perform(&self->step);
    return AG_NEVER;
}

static void upkeep(ag_member *member)
{
    client *self = client_of(member);
    self->seen_by_upkeep = atomic_load_explicit(&self->posted, memory_order_relaxed);
    perform(&self->upkeep);
    if (self->always_has_more_upkeep)
        ag_crew_summon_upkeep(self->crew, member);
}

static void work(ag_member *member)
{
    perform(&client_of(member)->work);
}

static void prepare(client *self, ag_threads *crew)
{
    *self = (client){.crew = crew,
                     .member = {.step = step,
                                .upkeep = upkeep,
                                .work = work,
                                .graces = {&self->graces[0], &self->graces[1]}}};
}

static void summon_all(client *self)
{
    ag_crew_summon_owner(self->crew, &self->member);
    ag_crew_summon_upkeep(self->crew, &self->member);
    ag_crew_summon_workers(self->crew, &self->member, 1);
}

static void *leave(void *argument)
{
    client *self = argument;
    if (!self->has_left)
        ag_crew_leave(self->crew, &self->member);
    self->has_left = true;
    return NULL;
}

/* Two members of one crew. */
static client *pair_create(void)
{
    client *pair = must_allocate(2, sizeof *pair);
    ag_threads *crew;
    REQUIRE_OK(ag_threads_create(NULL, &crew));
    for (client *each = pair; each < pair + 2; each++) {
        prepare(each, crew);
        ag_crew_join(crew, &each->member);
    }
    return pair;
}

static void pair_destroy(client *pair)
{
    leave(&pair[0]);
    leave(&pair[1]);
    REQUIRE_OK(ag_threads_destroy(pair->crew));
    free(pair);
}

#define CREW_TEST(name) FIXTURE_TEST(name, client *pair, pair_create(), pair_destroy)

CREW_TEST(only_upkeep_runs_in_the_background_and_no_thread_blocks_faults)
{
    summon_all(pair);
    AWAIT(pair->step.ended && pair->upkeep.ended && pair->work.ended);
    assert_int_equal(pair->upkeep.policy, SCHED_BATCH);
    assert_int_equal(pair->step.policy, sched_getscheduler(0));
    assert_false(pair->step.blocks_faults || pair->upkeep.blocks_faults ||
                 pair->work.blocks_faults);
    assert_int_equal(pair[1].step.begun + pair[1].upkeep.begun + pair[1].work.begun, 0);
}

CREW_TEST(summonses_during_a_call_ring_once_and_give_one_more_call)
{
    pair->step.stalls = pair->upkeep.stalls = true;
    summon_all(pair);
    AWAIT(pair->step.begun && pair->upkeep.begun);
    for (int again = 0; again < 100; again++)
        summon_all(pair);
    pair->step.stalls = pair->upkeep.stalls = false;
    /* Members are served in turn, so these come after any further call of the first. */
    for (unsigned round = 1; round <= 3; round++) {
        summon_all(&pair[1]);
        AWAIT(pair[1].step.ended == round && pair[1].upkeep.ended == round);
    }
    assert_int_equal(pair->step.ended, 2);
    assert_int_equal(pair->upkeep.ended, 2);
}

TEST(a_request_that_is_pending_does_not_ring_again)
{
    ag_roster roster = {0};
    ag_roster_entry entry = {0};
    assert_true(ag_roster_init(&roster));
    ag_roster_add(&roster, &entry);
    for (uint32_t rings = 1; rings <= 2; rings++) {
        ag_roster_request(&roster, &entry);
        ag_roster_request(&roster, &entry);
        assert_int_equal(ag_bell_read(&roster.bell), rings);
        assert_true(ag_roster_take_request(&entry));
        assert_false(ag_roster_take_request(&entry));
    }
    ag_roster_remove(&roster, &entry);
    ag_roster_release(&roster);
}

CREW_TEST(what_was_stored_before_a_summons_is_always_seen)
{
    for (unsigned burst = 0; burst < 2000 / SLOWDOWN; burst++) {
        for (unsigned at = 0; at <= burst % 50; at++) {
            atomic_store_explicit(&pair->posted, pair->posted + 1, memory_order_relaxed);
            ag_crew_summon_owner(pair->crew, &pair->member);
            ag_crew_summon_upkeep(pair->crew, &pair->member);
        }
        AWAIT(pair->seen_by_step == pair->posted && pair->seen_by_upkeep == pair->posted);
    }
}

CREW_TEST(a_summons_from_before_joining_is_answered)
{
    leave(pair);
    prepare(pair, pair->crew);
    ag_crew_summon_owner(pair->crew, &pair->member);
    ag_crew_summon_upkeep(pair->crew, &pair->member);
    summon_all(&pair[1]);
    AWAIT(pair[1].step.ended && pair[1].upkeep.ended);
    ag_crew_join(pair->crew, &pair->member);
    AWAIT(pair->step.ended && pair->upkeep.ended);
}

CREW_TEST(endless_upkeep_starves_no_other_member_and_cannot_keep_one_from_leaving)
{
    pair[0].always_has_more_upkeep = pair[1].always_has_more_upkeep = true;
    summon_all(&pair[0]);
    summon_all(&pair[1]);
    AWAIT(pair[0].upkeep.ended > 100 && pair[1].upkeep.ended > 100);
    leave(&pair[0]);
    unsigned first = pair[0].upkeep.begun, second = pair[1].upkeep.ended;
    AWAIT(pair[1].upkeep.ended > second + 100);
    assert_int_equal(pair[0].upkeep.begun, first);
}

CREW_TEST(the_owner_and_the_reclaimer_go_on_while_upkeep_and_a_worker_are_stalled)
{
    pair->upkeep.stalls = pair->work.stalls = true;
    summon_all(pair);
    AWAIT(pair->upkeep.begun && pair->work.begun && pair->step.ended);
    uint64_t stamp = ag_grace_stamp(&pair->graces[1]);
    ag_crew_summon_reclaimer(pair->crew);
    AWAIT(pair->step.ended == 2);
    assert_int_equal(ag_grace_passed(&pair->graces[1]), stamp);
    leave(&pair[1]);
    pair->upkeep.stalls = pair->work.stalls = false;
}

CREW_TEST(leaving_waits_for_each_function_that_is_running)
{
    duty *duties[] = {&pair->step, &pair->upkeep, &pair->work};
    for (size_t at = 0; at < COUNT_OF(duties); at++) {
        duties[at]->stalls = true;
        summon_all(pair);
        AWAIT(duties[at]->begun);
        pthread_t leaver = start_thread(leave, pair);
        usleep(20000); /* only so that a mistake has time to show */
        assert_false(pair->has_left);
        duties[at]->stalls = false;
        pthread_join(leaver, NULL);
        assert_int_equal(duties[at]->ended, 1);
        prepare(pair, pair->crew);
        ag_crew_join(pair->crew, &pair->member);
    }
}

CREW_TEST(a_member_needs_no_upkeep_function)
{
    leave(pair);
    prepare(pair, pair->crew);
    pair->member.upkeep = NULL;
    ag_crew_join(pair->crew, &pair->member);
    summon_all(pair);
    for (unsigned round = 1; round <= 2; round++) {
        summon_all(&pair[1]);
        AWAIT(pair[1].upkeep.ended == round);
    }
    assert_false(pair->member.for_upkeep.requested);
}
