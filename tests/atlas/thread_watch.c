#include "thread_watch.h"

#include "support/testing.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

#if AG_WINDOWS
#include <process.h>
#include <windows.h>

typedef unsigned thread_result;
typedef HANDLE thread_handle;
#else
typedef void *thread_result;
typedef pthread_t thread_handle;
#endif
typedef thread_result thread_function(void *argument);

typedef struct thread_start {
    thread_function *function;
    void *argument;
} thread_start;

static atomic_size_t attempts, refused_attempt, watched_count, running;
static thread_handle watched[16];

static thread_result run_thread(void *argument)
{
    thread_start start = *(thread_start *)argument;
    free(argument);
    thread_result result = start.function(start.argument);
    running--;
    return result;
}

/* NULL if this attempt is to be refused. */
static thread_start *admit(thread_function *function, void *argument)
{
    if (++attempts == refused_attempt)
        return NULL;
    thread_start *start = must_allocate(1, sizeof *start);
    *start = (thread_start){function, argument};
    running++;
    return start;
}

static void watch(thread_handle thread)
{
    size_t place = watched_count++;
    if (place < COUNT_OF(watched))
        watched[place] = thread;
}

/* --wrap gives the system's function one name, and ours another. */
#if AG_WINDOWS
typedef uintptr_t thread_creator(void *security, unsigned stack_size, thread_function *function,
                                 void *argument, unsigned flags, unsigned *id);
extern thread_creator *real_create __asm__("__real___imp__beginthreadex");

static uintptr_t create(void *security, unsigned stack_size, thread_function *function,
                        void *argument, unsigned flags, unsigned *id)
{
    /* Only MinGW's pthread_create() asks for that. Its threads never return from `function`. */
    if (flags & CREATE_SUSPENDED)
        return real_create(security, stack_size, function, argument, flags, id);
    thread_start *start = admit(function, argument);
    if (!start)
        return 0;
    uintptr_t thread = real_create(security, stack_size, run_thread, start, flags, id);
    REQUIRE(thread);
    watch((HANDLE)thread);
    return thread;
}

thread_creator *watched_create __asm__("__wrap___imp__beginthreadex") = create;

static uint64_t cpu_ns_of(HANDLE thread)
{
    FILETIME created, ended, kernel, user;
    REQUIRE(GetThreadTimes(thread, &created, &ended, &kernel, &user));
    return ((uint64_t)kernel.dwLowDateTime + user.dwLowDateTime) * 100;
}
#else
typedef int thread_creator(pthread_t *thread, const pthread_attr_t *attributes,
                           thread_function *function, void *argument);
thread_creator real_create __asm__("__real_pthread_create");
thread_creator watched_create __asm__("__wrap_pthread_create");

int watched_create(pthread_t *thread, const pthread_attr_t *attributes, thread_function *function,
                   void *argument)
{
    if (!HAS_THREADS)
        skip();
    thread_start *start = admit(function, argument);
    if (!start)
        return EAGAIN;
    REQUIRE_EQUAL(real_create(thread, attributes, run_thread, start), 0);
    watch(*thread);
    return 0;
}

static uint64_t cpu_ns_of(pthread_t thread)
{
#if defined(__EMSCRIPTEN__) /* which keeps no such clock */
    (void)thread;
    return 0;
#else
    clockid_t clock;
    struct timespec used;
    REQUIRE_EQUAL(pthread_getcpuclockid(thread, &clock), 0);
    REQUIRE_EQUAL(clock_gettime(clock, &used), 0);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
#endif
}
#endif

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
#if defined(__EMSCRIPTEN_PTHREADS__)
    return running - 1; /* main() was started as one */
#else
    return running;
#endif
}

uint64_t thread_watch_cpu_ns(void)
{
    uint64_t total = 0;
    REQUIRE(watched_count > 0 && watched_count < COUNT_OF(watched));
    for (size_t i = 0; i < watched_count; i++)
        total += cpu_ns_of(watched[i]);
    return total;
}
