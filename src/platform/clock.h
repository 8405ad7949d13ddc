/* Nanoseconds on the monotonic clock. A deadline of AG_NEVER does not come. */
#ifndef AG_PLATFORM_CLOCK_H
#define AG_PLATFORM_CLOCK_H

#include <stdint.h>
#include <time.h>

#define AG_NEVER UINT64_MAX
#define AG_SECOND UINT64_C(1000000000)
#define AG_MILLISECOND UINT64_C(1000000)

uint64_t ag_now(void);
/* It may return early, or as late as the system's next tick. */
void ag_sleep(uint64_t duration);

static inline uint64_t ag_deadline_in(uint64_t timeout)
{
    uint64_t now = ag_now();
    return timeout > AG_NEVER - now ? AG_NEVER : now + timeout;
}

static inline uint64_t ag_time_until(uint64_t deadline)
{
    uint64_t now = ag_now();
    return deadline > now ? deadline - now : 0;
}

static inline struct timespec ag_timespec_of(uint64_t time)
{
    return (struct timespec){(time_t)(time / AG_SECOND), (long)(time % AG_SECOND)};
}

#endif
