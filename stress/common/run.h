/* What every thread of a stress run uses: chance and sleep.
 *
 * The harness synchronizes as little as it can, and its counters are relaxed: each ordering of its
 * own would hide from ThreadSanitizer one that the library lacks. */
#ifndef STRESS_RUN_H
#define STRESS_RUN_H

#include "support/require.h"
#include "support/rng.h"

#include <stdatomic.h>

enum { READERS = 32, WORKERS = 8, PRODUCERS = 4 };

#define PEEK(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define POKE(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_relaxed)
#define BUMP(atomic, amount) atomic_fetch_add_explicit(&(atomic), amount, memory_order_relaxed)

/* Each thread draws from its own stream of the seed. The interleaving is the scheduler's. */
void seed_run(uint64_t seed); /* which a broken requirement then names */
rng *thread_random(void);
uint32_t random_below(uint32_t bound);
bool one_in(uint32_t times);

double seconds_now(void);
void sleep_up_to(uint32_t microseconds);

/* Repeats a call for as long as the allocator is made to refuse it. */
#define RETRY_FOR_MEMORY(call)                                                                     \
    while (REQUIRE_ONE_OF(call, ONLY(AG_OK) | ONLY(AG_OUT_OF_MEMORY)) != AG_OK) {                  \
    }

#endif
