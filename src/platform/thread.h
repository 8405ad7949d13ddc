/* Threads, mutexes and condition variables. */
#ifndef AG_PLATFORM_THREAD_H
#define AG_PLATFORM_THREAD_H

#include "platform/compiler.h"
#include "platform/system.h"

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

#if AG_WINDOWS
/* Each is one pointer there. Saying so keeps the macros of <windows.h> out of every other file. */
typedef void *ag_native_mutex, *ag_native_cond, *ag_native_thread;
#define AG_NATIVE_MUTEX_INITIALIZER NULL
#else
#include <pthread.h>
typedef pthread_mutex_t ag_native_mutex;
typedef pthread_cond_t ag_native_cond;
typedef pthread_t ag_native_thread;
/* Our locks are mostly held for less time than a sleep takes. This kind spins a little first. */
#ifdef PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
#define AG_NATIVE_MUTEX_INITIALIZER PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP
#else
#define AG_NATIVE_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#endif
#endif

typedef struct ag_mutex {
    ag_native_mutex native;
} ag_mutex;

/* For a static mutex. */
#define AG_MUTEX_INITIALIZER                                                                       \
    {                                                                                              \
        AG_NATIVE_MUTEX_INITIALIZER                                                                \
    }

static inline void ag_mutex_init(ag_mutex *mutex)
{
    *mutex = (ag_mutex)AG_MUTEX_INITIALIZER;
}

void ag_mutex_release(ag_mutex *mutex);
void ag_mutex_lock(ag_mutex *mutex);
bool ag_mutex_try_lock(ag_mutex *mutex);
void ag_mutex_unlock(ag_mutex *mutex);

typedef struct ag_cond {
    ag_native_cond native;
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
    ag_native_thread native;
    void *(*run)(void *);
    void *argument;
} ag_thread;

/* The thread blocks every signal but those that report a fault of its own, so the host's signals
 * never land on it and the host's crash reporter still runs. `name` has at most 15 characters.
 * `thread` stays where it is until it has been joined. */
bool ag_thread_start(ag_thread *thread, const char *name, void *(*run)(void *), void *argument);
void ag_thread_join(ag_thread *thread);
void ag_yield(void);

/* Hints to the scheduler about the calling thread. Neither changes its share of the processor, and
 * the system may ignore them. */
void ag_schedule_as_responsive(void); /* it works briefly, and should run as soon as it wakes */
void ag_schedule_as_background(void); /* its waking should not interrupt another thread */

/* For the rest of the process's life. Any may be NULL. False if memory ran out. */
bool ag_call_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

/* Has the calling thread call `last_call` as it ends. A process has only one such function, and the
 * first call sets it up, which may take a lock. False if the system has no room for it. */
bool ag_call_at_thread_exit(void (*last_call)(void *argument), void *argument);

/* Has every thread of the process execute a full fence, if the system can. */
bool ag_fence_all_threads(void);

#endif
