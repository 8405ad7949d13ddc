/* Threads, mutexes and condition variables. */
#ifndef AG_PLATFORM_THREAD_H
#define AG_PLATFORM_THREAD_H

#include "platform/compiler.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#define AG_THREAD_LOCAL _Thread_local

/* The same, reached without a call even in a shared library. One that is loaded late takes all of
 * its thread-local variables from a reserve that glibc keeps, so they must stay a few words. */
#if AG_GNU_C && defined(__GLIBC__)
#define AG_FAST_THREAD_LOCAL __attribute__((tls_model("initial-exec"))) _Thread_local
#else
#define AG_FAST_THREAD_LOCAL _Thread_local
#endif

typedef struct ag_mutex {
    pthread_mutex_t native;
} ag_mutex;

/* For a static mutex. */
#define AG_MUTEX_INITIALIZER                                                                       \
    {                                                                                              \
        PTHREAD_MUTEX_INITIALIZER                                                                  \
    }

static inline void ag_mutex_init(ag_mutex *mutex)
{
    *mutex = (ag_mutex)AG_MUTEX_INITIALIZER;
}

static inline void ag_mutex_release(ag_mutex *mutex)
{
    pthread_mutex_destroy(&mutex->native);
}

static inline void ag_mutex_lock(ag_mutex *mutex)
{
    pthread_mutex_lock(&mutex->native);
}

static inline bool ag_mutex_try_lock(ag_mutex *mutex)
{
    return pthread_mutex_trylock(&mutex->native) == 0;
}

static inline void ag_mutex_unlock(ag_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->native);
}

typedef struct ag_cond {
    pthread_cond_t native;
    bool initialized;
} ag_cond;

bool ag_cond_init(ag_cond *cond);
/* Does nothing to one that is all zeros, or whose ag_cond_init() failed. */
void ag_cond_release(ag_cond *cond);
/* Returns false if the deadline came first. It may return true without having been signalled. */
bool ag_cond_wait(ag_cond *cond, ag_mutex *mutex, uint64_t deadline);
void ag_cond_signal(ag_cond *cond);
void ag_cond_broadcast(ag_cond *cond);

typedef struct ag_thread {
    pthread_t native;
} ag_thread;

/* The thread blocks every signal but those that report a fault of its own, so the host's signals
 * never land on it and the host's crash reporter still runs. `name` has at most 15 characters. */
bool ag_thread_start(ag_thread *thread, const char *name, void *(*run)(void *), void *argument);
void ag_thread_join(ag_thread *thread);
void ag_yield(void);

/* Hints to the scheduler about the calling thread. Neither changes its share of the processor, and
 * the system may ignore them. */
void ag_schedule_as_responsive(void); /* it works briefly, and should run as soon as it wakes */
void ag_schedule_as_background(void); /* its waking should not interrupt another thread */

/* For the rest of the process's life. False if memory ran out. */
bool ag_call_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

#endif
