#include "thread_watch.h"

#include "support/require.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

typedef void *thread_function(void *argument);
typedef int thread_creator(pthread_t *thread, const pthread_attr_t *attributes,
                           thread_function *function, void *argument);

/* The names that --wrap gives to the C library's function and to ours. */
thread_creator real_create __asm__("__real_pthread_create");
thread_creator watched_create __asm__("__wrap_pthread_create");

typedef struct thread_start {
    thread_function *function;
    void *argument;
} thread_start;

static atomic_size_t attempts, refused_attempt, watched_count, running;
static pthread_t watched[16];

static void *run_thread(void *argument)
{
    thread_start start = *(thread_start *)argument;
    free(argument);
    void *result = start.function(start.argument);
    running--;
    return result;
}

int watched_create(pthread_t *thread, const pthread_attr_t *attributes, thread_function *function,
                   void *argument)
{
    if (++attempts == refused_attempt)
        return EAGAIN;
    thread_start *start = must_allocate(1, sizeof *start);
    *start = (thread_start){function, argument};
    running++;
    REQUIRE_EQUAL(real_create(thread, attributes, run_thread, start), 0);
    size_t place = watched_count++;
    if (place < COUNT_OF(watched))
        watched[place] = *thread;
    return 0;
}

void thread_watch_begin(size_t nth)
{
    attempts = watched_count = 0;
    refused_attempt = nth;
}

bool thread_watch_refused(void)
{
    return refused_attempt && attempts >= refused_attempt;
}

size_t thread_watch_running(void)
{
    return running;
}

uint64_t thread_watch_cpu_ns(void)
{
    uint64_t total = 0;
    REQUIRE(watched_count > 0 && watched_count < COUNT_OF(watched));
    for (size_t i = 0; i < watched_count; i++) {
        clockid_t clock;
        struct timespec used;
        REQUIRE_EQUAL(pthread_getcpuclockid(watched[i], &clock), 0);
        REQUIRE_EQUAL(clock_gettime(clock, &used), 0);
        total += (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
    }
    return total;
}
