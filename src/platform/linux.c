/* What Linux offers beyond POSIX. generic.c has the same functions for other systems.
 * The kernel's constants are spelled out, since musl's compiler comes without its headers. */
#include "platform/clock.h"
#include "platform/futex.h"
#include "platform/thread.h"

#if AG_LINUX_CALLS
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { WAKE_PRIVATE = 128 + 1, WAIT_BITSET_PRIVATE = 128 + 9, MATCH_ANY_BIT = -1 };
enum { BARRIER_PRIVATE_EXPEDITED = 1 << 3, BARRIER_REGISTER_PRIVATE_EXPEDITED = 1 << 4 };

void ag_futex_wait(const void *word, uint32_t expected, uint64_t deadline)
{
    /* The kernel's own timespec, which a 32-bit C library's may not be. */
    long when[] = {(long)(deadline / AG_SECOND), (long)(deadline % AG_SECOND)};
    syscall(SYS_futex, word, WAIT_BITSET_PRIVATE, expected,
            deadline / AG_SECOND > INT_MAX ? NULL : when, NULL, MATCH_ANY_BIT);
}

void ag_futex_wake_all(const void *word)
{
    syscall(SYS_futex, word, WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

void ag_futex_forget_sleepers(void)
{
}

static bool membarrier_works(int command)
{
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

bool ag_fence_all_threads(void)
{
    return membarrier_works(BARRIER_PRIVATE_EXPEDITED) ||
           (errno == EPERM && membarrier_works(BARRIER_REGISTER_PRIVATE_EXPEDITED) &&
            membarrier_works(BARRIER_PRIVATE_EXPEDITED));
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
#endif
