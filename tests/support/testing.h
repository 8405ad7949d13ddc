/* How a test is written. Defining it is enough to have it run:
 *
 *     HOST_TEST(an_added_sprite_is_drawn, .threads = true)
 *     {
 *         HOST_START(h, .page_width = 64);
 *         ag_sprite sprite = host_add(h, 8, 8, 0);
 *         host_frames(h, 1);
 *         assert_true(host_shows(h, sprite));
 *     }
 *
 * The tests of test_TOPIC.c form a group. `PROGRAM PATTERN` runs those whose topic or name matches.
 * Only this file, runner.c and main.c need cmocka. */
#ifndef AG_TESTS_SUPPORT_TESTING_H
#define AG_TESTS_SUPPORT_TESTING_H

#include "support/gate_host.h"
#include "support/host.h"
#include "support/log_record.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* cmocka 2 takes a common word for a macro, and has renamed this assertion. */
#undef stop
#ifdef assert_uint_in_range
#undef assert_in_range
#define assert_in_range assert_uint_in_range
#endif

/* For the longest loops: 1, or more in a build that runs many times slower. */
#ifndef SLOWDOWN
#define SLOWDOWN 1
#endif

#define assert_status REQUIRE_STATUS
#define assert_ok REQUIRE_OK

typedef struct test_results {
    size_t run, failed;
} test_results;

/* For a program with its own main(). All three are patterns, and the last may be NULL. */
test_results run_matching_tests(const char *topic, const char *pattern, const char *except);
void register_test(const char *file, const char *name, void (*run)(void));

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        register_test(__FILE__, #name, name);                                                      \
    }                                                                                              \
    static void name(void)

/* A test whose body has the `parameter` that `create` makes. `destroy` makes the final checks. */
#define FIXTURE_TEST(name, parameter, create, destroy)                                             \
    static void name##_body(parameter);                                                            \
    TEST(name)                                                                                     \
    {                                                                                              \
        void *fixture_ = create;                                                                   \
        name##_body(fixture_);                                                                     \
        destroy(fixture_);                                                                         \
    }                                                                                              \
    static void name##_body(parameter)

/* The body has `h`, which it must start. After the name come members of host_options, if any. */
#define HOST_TEST(name, ...)                                                                       \
    FIXTURE_TEST(name, host *h, host_create((host_options){__VA_ARGS__}), host_destroy)
/* The body has `g`, with its hero and its effect. */
#define GATE_TEST(name)                                                                            \
    FIXTURE_TEST(name, gate_host *g, gate_host_with_two_sprites(), gate_host_destroy)

#endif
