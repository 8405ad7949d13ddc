#include "common/run.h"

#include "support/rng.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint64_t run_seed;
static _Atomic(uint64_t) streams_started;
static _Thread_local rng stream;

void seed_run(uint64_t seed)
{
    run_seed = seed;
}

uint32_t random_below(uint32_t bound)
{
    if (!stream.state)
        stream.state = rng_mix(rng_mix(run_seed) + BUMP(streams_started, 1) + 1);
    return rng_below(&stream, bound);
}

bool one_in(uint32_t times)
{
    return random_below(times) == 0;
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void nap_up_to(uint32_t microseconds)
{
    uint32_t length = 1 + random_below(microseconds);
    nanosleep(&(struct timespec){length / 1000000, length % 1000000 * 1000L}, NULL);
}

pthread_t start_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, body, argument);
    REQUIRE(!error, "cannot start a thread: %s", strerror(error));
    return thread;
}

void fail(const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "stress: FAILED with seed %" PRIu64 ": %s\n", run_seed, message);
    abort();
}

ag_status allow(ag_status status, uint64_t allowed, const char *call)
{
    REQUIRE(status < 64 && allowed >> status & 1, "%s: %s", call, ag_status_text(status));
    return status;
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size);
    REQUIRE(memory, "out of memory");
    return memory;
}

void *grow(void *items, uint32_t *count, uint32_t needed, size_t item_size)
{
    if (needed <= *count)
        return items;
    void *larger = allocate(needed * item_size);
    if (items)
        memcpy(larger, items, *count * item_size);
    free(items);
    *count = needed;
    return larger;
}
