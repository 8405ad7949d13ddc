#include "common/run.h"

#include <inttypes.h>

#include <time.h>

static uint64_t run_seed;
static _Atomic(uint64_t) streams_started;
static _Thread_local rng stream;

static void name_seed(const char *message, const char *file, int line)
{
    (void)file, (void)line;
    fprintf(stderr, "stress: FAILED with seed %" PRIu64 ": %s\n", run_seed, message);
}

void seed_run(uint64_t seed)
{
    run_seed = seed;
    on_broken_requirement = name_seed;
}

rng *thread_random(void)
{
    if (!stream.state)
        stream.state = rng_mix(rng_mix(run_seed) + BUMP(streams_started, 1) + 1);
    return &stream;
}

uint32_t random_below(uint32_t bound)
{
    return rng_below(thread_random(), bound);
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

void sleep_up_to(uint32_t microseconds)
{
    uint32_t length = 1 + random_below(microseconds);
    nanosleep(&(struct timespec){length / 1000000, length % 1000000 * 1000L}, NULL);
}
