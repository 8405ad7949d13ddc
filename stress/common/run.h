/* What every thread of a stress run uses: chance, naps, threads, and the way to fail.
 *
 * The harness synchronizes as little as it can, and its counters are relaxed: each ordering of its
 * own would hide from ThreadSanitizer one that the library lacks. */
#ifndef STRESS_RUN_H
#define STRESS_RUN_H

#include "atlasgate/base.h"

#include <pthread.h>
#include <stdatomic.h>

enum { READERS = 32, WORKERS = 8, PRODUCERS = 4 };

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PEEK(atomic) atomic_load_explicit(&(atomic), memory_order_relaxed)
#define POKE(atomic, value) atomic_store_explicit(&(atomic), value, memory_order_relaxed)
#define BUMP(atomic, amount) atomic_fetch_add_explicit(&(atomic), amount, memory_order_relaxed)

/* Each thread draws from its own stream of the seed. The interleaving is the scheduler's. */
void seed_run(uint64_t seed);
uint32_t random_below(uint32_t bound);
bool one_in(uint32_t times);

double seconds_now(void);
void nap_up_to(uint32_t microseconds);
pthread_t start_thread(void *(*body)(void *), void *argument);

/* Prints the message and the seed, and aborts. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define REQUIRE(condition, ...) ((condition) ? (void)0 : fail(__VA_ARGS__))

/* Sets of statuses, for ALLOW(). */
#define STATUS(name) (UINT64_C(1) << AG_##name)
ag_status allow(ag_status status, uint64_t allowed, const char *call);
#define ALLOW(call, allowed) allow(call, allowed, #call)
#define SUCCEED(call) ALLOW(call, STATUS(OK))

/* Repeats a call for as long as the allocator is made to refuse it. */
#define INSIST(call)                                                                               \
    while (ALLOW(call, STATUS(OK) | STATUS(OUT_OF_MEMORY)) != AG_OK) {                             \
    }

/* The harness's own memory: zeroed, and never NULL. */
void *allocate(size_t size);
/* Returns the array, grown from `*count` to at least `needed` items; new ones are zeroed. */
void *grow(void *items, uint32_t *count, uint32_t needed, size_t item_size);

#endif
