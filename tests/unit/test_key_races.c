/* Finds on other threads, while the table splits, merges, reuses entries and frees its chunks. */
#include "cache_fixture.h"

enum { STEADY = 24, PASSING = 72, FILLERS = AG_USES_KEPT + 600, READERS = 2 };

typedef struct race {
    cache_fixture *c;
    uint64_t numbers[STEADY + PASSING];
    ag_sprite steady[STEADY];
    _Atomic(uint64_t) last_filler;
    atomic_size_t laps;
    atomic_bool over;
} race;

static size_t size_for(size_t index)
{
    return index % 4 ? SHORT : LONG;
}

/* All share a bucket of the smallest table, so a find spends long in a chain that is changing. */
static void choose_colliding_numbers(race *r)
{
    for (uint64_t number = 1 << 20, count = 0; count < COUNT_OF(r->numbers); number++) {
        uint64_t bytes[LONG / sizeof(uint64_t)] = {number};
        ag_key key;
        REQUIRE(ag_key_make(&r->c->heap, bytes, size_for(count), &key));
        if (key.hash % AG_SPARSE_WIDTH == 0)
            r->numbers[count++] = number;
        ag_key_free(&r->c->heap, &key);
    }
}

/* cache_find() itself requires that a hit has its own key's serial. */
static void *read_until_over(void *argument)
{
    race *r = argument;
    while (!r->over) {
        for (size_t at = 0; at < STEADY; at++) {
            REQUIRE_EQUAL(cache_find(r->c, r->numbers[at], size_for(at)), r->steady[at].bits);
            size_t passing = STEADY + at * (PASSING / STEADY);
            cache_find(r->c, r->numbers[passing], size_for(passing));
        }
        cache_find(r->c, FILLERS - 1, SHORT);
        ag_uses_touch(&r->c->uses, (ag_sprite){r->last_filler});
        atomic_fetch_add_explicit(&r->laps, 1, memory_order_relaxed);
    }
    return NULL;
}

static void shrink_with_real_grace_periods(cache_fixture *c)
{
    while (cache_trim(c)) {
        uint64_t stamp = ag_grace_newest(&c->keys.grace);
        ag_rcu_synchronize();
        ag_grace_pass(&c->keys.grace, stamp);
    }
}

/* Entries of the shared chain go to keys of other chains at once. */
static void grow_and_shrink(race *r, size_t filler_count)
{
    ag_sprite passing[PASSING], fillers[FILLERS];
    for (size_t at = 0; at < PASSING; at++)
        passing[at] = cache_add(r->c, r->numbers[STEADY + at], size_for(STEADY + at));
    for (size_t at = 0; at < filler_count; at++) {
        if (at < PASSING)
            cache_remove(r->c, passing[at]);
        fillers[at] = cache_add(r->c, at, SHORT);
    }
    r->last_filler = fillers[filler_count - 1].bits;
    for (size_t at = 0; at < filler_count; at++)
        cache_remove(r->c, fillers[at]);
    shrink_with_real_grace_periods(r->c);
    REQUIRE_EQUAL(r->c->keys.bucket_count, AG_SPARSE_WIDTH);
}

CACHE_TEST(a_live_key_is_never_missed_or_mistaken_while_the_table_changes)
{
    race r = {.c = c};
    choose_colliding_numbers(&r);
    for (size_t at = 0; at < STEADY; at++)
        r.steady[at] = cache_add(c, r.numbers[at], size_for(at));
    pthread_t readers[READERS];
    for (size_t at = 0; at < READERS; at++)
        readers[at] = start_thread(read_until_over, &r);
    for (size_t round = 0; round < 400 / SLOWDOWN || r.laps < 1000; round++)
        grow_and_shrink(&r, round % 8 ? 600 : FILLERS);
    r.over = true;
    for (size_t at = 0; at < READERS; at++)
        pthread_join(readers[at], NULL);
}
