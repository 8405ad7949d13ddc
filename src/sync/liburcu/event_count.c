#include "sync/event_count.h"

#include "platform/clock.h"
#include "platform/futex.h"

static int read_clock(const struct ck_ec_ops *ops, struct timespec *now)
{
    (void)ops;
    *now = ag_timespec_of(ag_now());
    return 0;
}

/* ck asks for short naps at first, which only its single-producer mode needs. Sleeping until the
 * real deadline keeps an idle thread asleep. */
static void sleep_on(const struct ck_ec_wait_state *state, const uint32_t *word, uint32_t expected,
                     const struct timespec *nap)
{
    (void)nap;
    const uint64_t *deadline = state->data;
    ag_futex_wait(word, expected, *deadline);
}

static void wake_all(const struct ck_ec_ops *ops, const uint32_t *word)
{
    (void)ops;
    ag_futex_wake_all(word);
}

static const struct ck_ec_ops futex_ops = {
    .gettime = read_clock, .wait32 = sleep_on, .wake32 = wake_all, .busy_loop_iter = 1};
static const struct ck_ec_mode many_producers = {.ops = &futex_ops, .single_producer = false};

uint32_t ag_event_count_read(const ag_event_count *events)
{
    return ck_ec32_value(&events->count);
}

void ag_event_count_signal(ag_event_count *events)
{
    ck_ec32_inc(&events->count, &many_producers);
}

bool ag_event_count_wait(ag_event_count *events, uint32_t seen, uint64_t deadline)
{
    struct timespec when = ag_timespec_of(deadline);
    struct timespec *limit = deadline == AG_NEVER ? NULL : &when;
    return ck_ec32_wait_pred(&events->count, &many_producers, seen, NULL, &deadline, limit) == 0;
}
