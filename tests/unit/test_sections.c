/* Read sections and grace periods, in either implementation. */
#include "platform/clock.h"
#include "platform/memory.h"
#include "support/testing.h"
#include "sync/portable/readers.h"
#include "sync/rcu.h"

#include <stdalign.h>

enum { CROWD = AG_READER_SLOTS + 3 };

typedef struct visitor {
    pthread_t thread;
    pthread_barrier_t meeting;
    bool exits_inside;
} visitor;

static void *stay_inside(void *argument)
{
    visitor *self = argument;
    ag_rcu_enter();
    ag_rcu_enter();
    ag_rcu_leave();
    pthread_barrier_wait(&self->meeting);
    pthread_barrier_wait(&self->meeting);
    if (!self->exits_inside)
        ag_rcu_leave();
    return NULL;
}

static void arrive(visitor *self)
{
    pthread_barrier_init(&self->meeting, NULL, 2);
    self->thread = start_thread(stay_inside, self);
    pthread_barrier_wait(&self->meeting);
}

static void depart(visitor *self)
{
    pthread_barrier_wait(&self->meeting);
    pthread_join(self->thread, NULL);
    pthread_barrier_destroy(&self->meeting);
}

static void *synchronize(void *has_returned)
{
    ag_rcu_synchronize();
    *(atomic_bool *)has_returned = true;
    return NULL;
}

static void require_grace_period_waits_for(visitor *last)
{
    atomic_bool has_returned = false;
    pthread_t writer = start_thread(synchronize, &has_returned);
    ag_sleep(50 * AG_MILLISECOND); /* only so that a mistake has time to show */
    bool returned_early = has_returned;
    depart(last);
    pthread_join(writer, NULL);
    assert_false(returned_early);
}

TEST(a_grace_period_waits_for_whichever_reader_is_left)
{
    for (size_t left = 0; left < 3; left++) {
        visitor visitors[3] = {0};
        for (size_t at = 0; at < 3; at++)
            arrive(&visitors[at]);
        depart(&visitors[(left + 1) % 3]);
        depart(&visitors[(left + 2) % 3]);
        require_grace_period_waits_for(&visitors[left]);
    }
}

#ifndef AG_LIBURCU
TEST(a_thread_that_exits_inside_a_section_holds_nothing_up_and_leaves_its_slot)
{
    size_t before = ag_reader_slots_taken();
    visitor careless = {.exits_inside = true};
    arrive(&careless);
    assert_int_equal(ag_reader_slots_taken(), before + 1);
    depart(&careless);
    assert_int_equal(ag_reader_slots_taken(), before);
    ag_rcu_synchronize();
}

/* There a thread is a whole JavaScript engine, so hundreds are too many. */
#ifndef __EMSCRIPTEN__
TEST(a_grace_period_waits_for_a_reader_that_found_no_slot)
{
    static visitor crowd[CROWD];
    crowd[CROWD - 2].exits_inside = true;
    for (size_t at = 0; at < CROWD; at++)
        arrive(&crowd[at]);
    assert_int_equal(ag_reader_slots_taken(), AG_READER_SLOTS);
    for (size_t at = 0; at < CROWD - 1; at++)
        depart(&crowd[at]);
    require_grace_period_waits_for(&crowd[CROWD - 1]);
}
#endif
#endif

/* A processor drains its stores in order. Slow ones just before a section keep the reader's mark
 * from the writer for long enough to show, if nothing fences it. */
enum { SLOW_STORES = 24, COLD_BYTES = 64 << 20, RACES = 20000 / SLOWDOWN };

typedef struct race { /* NOLINT(*.Padding) */
    alignas(AG_CACHE_LINE) atomic_uint published;
    alignas(AG_CACHE_LINE) atomic_uint freed_before;
    alignas(AG_CACHE_LINE) atomic_bool over;
} race;

static void *publish_and_free(void *argument)
{
    race *r = argument;
    while (!r->over) {
        unsigned next = ++r->published;
        ag_rcu_synchronize();
        atomic_store_explicit(&r->freed_before, next, memory_order_release);
    }
    return NULL;
}

TEST(no_section_sees_what_a_grace_period_has_let_go)
{
    race r = {0};
    volatile char *cold = must_allocate(COLD_BYTES, 1);
    ag_rcu_prepare();
    pthread_t writer = start_thread(publish_and_free, &r);
    /* A section races if the writer ran since the last one, which on one core it seldom has. */
    unsigned races = 0, previous = 0, too_late = 0, place = 1;
    for (unsigned sections = 0; sections < 100 * RACES && races < RACES; sections++) {
        for (int at = 0; at < SLOW_STORES; at++)
            cold[(place = place * 1664525 + 1013904223) % COLD_BYTES] = 1;
        ag_rcu_enter();
        unsigned seen = atomic_load_explicit(&r.published, memory_order_acquire);
        for (int look = 0; look < 16; look++)
            too_late += atomic_load_explicit(&r.freed_before, memory_order_acquire) > seen;
        ag_rcu_leave();
        races += seen != previous;
        previous = seen;
    }
    r.over = true;
    pthread_join(writer, NULL);
    free((char *)cold);
    assert_int_equal(too_late, 0);
}
