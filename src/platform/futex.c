#include "platform/futex.h"

#include "platform/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

void ag_futex_wait(const uint32_t *word, uint32_t expected, uint64_t deadline)
{
    struct timespec when = ag_timespec_of(deadline);
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
            deadline == AG_NEVER ? NULL : &when, NULL, FUTEX_BITSET_MATCH_ANY);
}

void ag_futex_wake_all(const uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}
