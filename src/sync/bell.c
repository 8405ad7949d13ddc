#include "sync/bell.h"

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

uint32_t ag_bell_read(const ag_bell *bell)
{
    return ck_ec32_value(&bell->count);
}

void ag_bell_ring(ag_bell *bell)
{
    ck_ec32_inc(&bell->count, &many_producers);
}

bool ag_bell_wait(ag_bell *bell, uint32_t seen, uint64_t deadline)
{
    struct timespec when = ag_timespec_of(deadline);
    struct timespec *limit = deadline == AG_NEVER ? NULL : &when;
    return ck_ec32_wait_pred(&bell->count, &many_producers, seen, NULL, &deadline, limit) == 0;
}

bool ag_bell_spin(const ag_bell *bell, uint32_t seen, uint64_t deadline)
{
    while (ag_bell_read(bell) == seen) {
        if (deadline != AG_NEVER && ag_now() >= deadline)
            return false;
        ck_pr_stall();
    }
    return true;
}
