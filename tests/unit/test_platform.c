/* What src/platform wraps, and the macros for invariants. */
#include "base/assert.h"
#include "platform/clock.h"
#include "platform/thread.h"
#include "platform/vector.h"
#include "support/testing.h"

#if HAS_PROCESSES
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

TEST(bits_are_found_and_counted_at_every_position)
{
    for (uint32_t bit = 0; bit < 64; bit++) {
        assert_int_equal(ag_lowest_bit(UINT64_MAX << bit), bit);
        assert_int_equal(ag_highest_bit(UINT64_MAX >> bit), 63 - bit);
        assert_int_equal(ag_count_bits(UINT64_MAX << bit), 64 - bit);
    }
    assert_int_equal(ag_count_bits(0), 0);
}

TEST(overflow_begins_just_past_the_largest_size)
{
    size_t result;
    assert_false(ag_add_overflows(SIZE_MAX - 1, 1, &result));
    assert_int_equal(result, SIZE_MAX);
    assert_true(ag_add_overflows(SIZE_MAX, 1, &result));
    assert_false(ag_multiply_overflows(3, SIZE_MAX / 3, &result));
    assert_int_equal(result, SIZE_MAX);
    assert_true(ag_multiply_overflows(3, SIZE_MAX / 3 + 1, &result));
    assert_false(ag_multiply_overflows(0, SIZE_MAX, &result));
}

TEST(a_folded_product_has_every_carry)
{
    assert_int_equal(ag_multiply_and_fold(3, 5), 15);
    assert_int_equal(ag_multiply_and_fold(UINT64_C(1) << 63, 6), 3);
    assert_int_equal(ag_multiply_and_fold(UINT64_MAX, UINT64_MAX), UINT64_MAX);
    assert_int_equal(ag_multiply_and_fold(0xbb67ae8584caa73b, 0xa54ff53a5f1d36f1),
                     0x3ff954e9465227e8);
}

TEST(vectors_compute_lane_by_lane)
{
    ag_int4 wide = ag_int4_load_widened((uint16_t[]){1, 65535, 3, 4});
    assert_memory_equal(&wide, ((int32_t[]){1, 65535, 3, 4}), sizeof wide);
    ag_int4 sums = ag_int4_add_low_to_high(wide);
    assert_memory_equal(&sums, ((int32_t[]){1, 65535, 4, 65539}), sizeof sums);
    ag_float4 parts = ag_int4_divide(wide, (float[]){2, 5, 4, 1});
    assert_memory_equal(&parts, ((float[]){0.5f, 13107, 0.75f, 4}), sizeof parts);
    ag_int4 merged = ag_int4_merge(wide, ag_int4_load((int32_t[]){-1, 0xf0, 0, 0}),
                                   ag_int4_load((int32_t[]){2, 1, 0, 9}));
    assert_memory_equal(&merged, ((int32_t[]){3, 0xf1, 0, 9}), sizeof merged);
    ag_long2 thirds = ag_long2_from_third_lanes(wide, ag_int4_load((int32_t[]){5, 6, -1, 7}), 8);
    assert_memory_equal(&thirds, ((uint64_t[]){0x300, 0xffffffff00}), sizeof thirds);
    ag_long2 others = ag_long2_load((uint64_t[]){0x320, 0xffffffff60});
    ag_long2 seen = ag_long2_load((uint64_t[]){1, 0});
    assert_int_equal(ag_long2_either(ag_long2_note_differences(seen, thirds, others, 0x20)), 0x41);
}

/* On the wrong clock the deadline would lie decades in the past. */
#if HAS_THREADS
TEST(a_wait_times_out_no_earlier_than_its_deadline)
{
    ag_mutex mutex;
    ag_cond cond;
    ag_mutex_init(&mutex);
    assert_true(ag_cond_init(&cond));
    assert_true(ag_mutex_try_lock(&mutex));
    uint64_t deadline = ag_deadline_in(5 * AG_MILLISECOND);
    while (ag_cond_wait(&cond, &mutex, deadline)) {
    }
    assert_true(ag_now() >= deadline);
    assert_false(ag_mutex_try_lock(&mutex));
    ag_mutex_unlock(&mutex);
    ag_cond_release(&cond);
    ag_mutex_release(&mutex);
}
#endif

#if HAS_PROCESSES
static void *read_signal_mask(void *mask)
{
    pthread_sigmask(SIG_SETMASK, NULL, mask);
    return NULL;
}

TEST(a_thread_blocks_the_hosts_signals_but_not_its_own_faults)
{
    const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    const int others[] = {SIGINT, SIGTERM, SIGALRM, SIGCHLD, SIGUSR1};
    sigset_t hosts = {0}, original, its, after;
    sigaddset(&hosts, SIGFPE);
    pthread_sigmask(SIG_SETMASK, &hosts, &original);
    ag_thread thread;
    assert_true(ag_thread_start(&thread, "test", read_signal_mask, &its));
    ag_thread_join(&thread);
    pthread_sigmask(SIG_SETMASK, &original, &after);
    for (size_t at = 0; at < COUNT_OF(faults); at++)
        assert_false(sigismember(&its, faults[at]));
    for (size_t at = 0; at < COUNT_OF(others); at++)
        assert_true(sigismember(&its, others[at]) && !sigismember(&after, others[at]));
    assert_true(sigismember(&after, SIGFPE));
}
#endif

static const char *validate_part(int value)
{
    AG_VERIFY(value > 0);
    AG_VERIFY(value % 2 == 0);
    return NULL;
}

static const char *validate_whole(int first, int second)
{
    AG_VERIFY_PART(validate_part(first));
    AG_VERIFY(first < second);
    return NULL;
}

TEST(validation_names_the_first_invariant_that_is_broken)
{
    assert_null(validate_whole(2, 3));
    assert_non_null(strstr(validate_whole(-1, -2), "test_platform.c:"));
    assert_non_null(strstr(validate_whole(-1, -2), ": value > 0 "));
    assert_non_null(strstr(validate_whole(1, 0), ": value % 2 == 0 "));
    assert_non_null(strstr(validate_whole(2, 0), ": first < second "));
}

static bool note_evaluation(int *evaluations)
{
    return ++*evaluations;
}

TEST(an_assertion_runs_and_aborts_only_in_a_build_that_has_them)
{
    int evaluations = 0;
    AG_ASSERT(note_evaluation(&evaluations));
    assert_int_equal(evaluations, AG_ASSERTIONS);

#if HAS_PROCESSES
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        close(STDERR_FILENO);
        AG_ASSERT(evaluations < 0);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(AG_ASSERTIONS ? WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT : status == 0);
#endif
}
