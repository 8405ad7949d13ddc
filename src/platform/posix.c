/* The clock and threads of every system but Windows. */
#include "platform/clock.h"
#include "platform/thread.h"

#if !AG_WINDOWS
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

uint64_t ag_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * AG_SECOND + (uint64_t)now.tv_nsec;
}

void ag_sleep(uint64_t duration)
{
    struct timespec span = ag_timespec_of(duration);
    nanosleep(&span, NULL);
}

void ag_mutex_release(ag_mutex *mutex)
{
    pthread_mutex_destroy(&mutex->native);
}

void ag_mutex_lock(ag_mutex *mutex)
{
    pthread_mutex_lock(&mutex->native);
}

bool ag_mutex_try_lock(ag_mutex *mutex)
{
    return pthread_mutex_trylock(&mutex->native) == 0;
}

void ag_mutex_unlock(ag_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->native);
}

bool ag_cond_init(ag_cond *cond)
{
    cond->initialized = false;
    pthread_condattr_t attributes;
    if (pthread_condattr_init(&attributes) != 0)
        return false;
#if defined(__APPLE__)
    cond->initialized = pthread_cond_init(&cond->native, &attributes) == 0;
#else
    cond->initialized = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0 &&
                        pthread_cond_init(&cond->native, &attributes) == 0;
#endif
    pthread_condattr_destroy(&attributes);
    return cond->initialized;
}

void ag_cond_release(ag_cond *cond)
{
    if (cond->initialized)
        pthread_cond_destroy(&cond->native);
}

bool ag_cond_wait(ag_cond *cond, ag_mutex *mutex, uint64_t deadline)
{
    if (deadline == AG_NEVER)
        return pthread_cond_wait(&cond->native, &mutex->native) == 0;
#if defined(__APPLE__)
    struct timespec span = ag_timespec_of(ag_time_until(deadline));
    pthread_cond_timedwait_relative_np(&cond->native, &mutex->native, &span);
    return ag_now() < deadline;
#elif defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
    return false; /* nobody could signal, and the C library's stand-in would never time out */
#else
    struct timespec when = ag_timespec_of(deadline);
    return pthread_cond_timedwait(&cond->native, &mutex->native, &when) == 0;
#endif
}

void ag_cond_signal(ag_cond *cond)
{
    pthread_cond_signal(&cond->native);
}

void ag_cond_broadcast(ag_cond *cond)
{
    pthread_cond_broadcast(&cond->native);
}

bool ag_thread_start(ag_thread *thread, const char *name, void *(*run)(void *), void *argument)
{
    /* A fault whose signal is blocked kills the process without running its handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t at = 0; at < sizeof faults / sizeof *faults; at++)
        sigdelset(&blocked, faults[at]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before); /* the new thread inherits it */
    bool started = pthread_create(&thread->native, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
#if AG_LINUX_CALLS
    if (started)
        pthread_setname_np(thread->native, name);
#else
    (void)name;
#endif
    return started;
}

void ag_thread_join(ag_thread *thread)
{
    pthread_join(thread->native, NULL);
}

void ag_yield(void)
{
    sched_yield();
}

bool ag_call_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
#if defined(__EMSCRIPTEN__)
    (void)before, (void)in_parent, (void)in_child;
    return true;
#else
    return pthread_atfork(before, in_parent, in_child) == 0;
#endif
}

static pthread_key_t exit_key;
static bool has_exit_key;
static _Atomic(void (*)(void *)) exit_function;

static void make_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, atomic_load(&exit_function)) == 0;
}

bool ag_call_at_thread_exit(void (*last_call)(void *argument), void *argument)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    atomic_store(&exit_function, last_call);
    pthread_once(&once, make_exit_key);
    return has_exit_key && pthread_setspecific(exit_key, argument) == 0;
}
#endif
