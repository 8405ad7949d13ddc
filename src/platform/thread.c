#include "platform/thread.h"

#include "platform/clock.h"

#include <sched.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

bool ag_cond_init(ag_cond *cond)
{
    cond->initialized = false;
    pthread_condattr_t attributes;
    if (pthread_condattr_init(&attributes) != 0)
        return false;
    cond->initialized = pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC) == 0 &&
                        pthread_cond_init(&cond->native, &attributes) == 0;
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
    struct timespec when = ag_timespec_of(deadline);
    return pthread_cond_timedwait(&cond->native, &mutex->native, &when) == 0;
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
    if (started)
        pthread_setname_np(thread->native, name);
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

/* The kernel's struct sched_attr, which glibc declares only from 2.41 on. */
typedef struct scheduling {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime, deadline, period;
} scheduling;

/* From Linux 6.12 on, a thread that wakes may preempt one whose time slice is longer. */
void ag_schedule_as_responsive(void)
{
    enum { SHORTEST_SLICE_NS = 100000 };
    scheduling own = {0};
    if (syscall(SYS_sched_getattr, 0, &own, sizeof own, 0) != 0 || own.policy != SCHED_OTHER)
        return;
    own.runtime = SHORTEST_SLICE_NS;
    syscall(SYS_sched_setattr, 0, &own, 0);
}

void ag_schedule_as_background(void)
{
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
}

bool ag_call_around_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    return pthread_atfork(before, in_parent, in_child) == 0;
}
