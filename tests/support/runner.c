/* Hands cmocka the tests that were registered, file by file. */
#include "support/testing.h"

enum { MOST_TESTS = 1024 };

static struct registered {
    char topic[64];
    const char *name;
    void (*run)(void);
} tests[MOST_TESTS];
static size_t test_count;
static _Thread_local bool runs_tests;

void register_test(const char *file, const char *name, void (*run)(void))
{
    struct registered *test = &tests[test_count++];
    const char *slash = strrchr(file, '/');
    REQUIRE(test_count < MOST_TESTS);
    REQUIRE(sscanf(slash ? slash + 1 : file, "test_%63[^.]", test->topic) == 1);
    test->name = name;
    test->run = run;
}

/* cmocka can only jump out of a test on the thread that runs it. */
static void end_failed_test(const char *message, const char *file, int line)
{
    if (runs_tests)
        _assert_true(false, message, file, line);
}

static void run_registered(void **state)
{
    ((const struct registered *)*state)->run();
}

/* A star in the pattern stands for any text. */
static bool fits(const char *pattern, const char *text) /* NOLINT(misc-no-recursion) */
{
    if (*pattern == '*')
        return fits(pattern + 1, text) || (*text && fits(pattern, text + 1));
    return *pattern == *text && (!*text || fits(pattern + 1, text + 1));
}

static bool matches(const char *pattern, const struct registered *test)
{
    return pattern && (fits(pattern, test->topic) || fits(pattern, test->name));
}

test_results run_matching_tests(const char *topic, const char *pattern, const char *except)
{
    static struct CMUnitTest group[MOST_TESTS];
    test_results results = {0};
    size_t grouped = 0;
    runs_tests = true;
    on_broken_requirement = end_failed_test;
    for (struct registered *test = tests; test < tests + test_count; test++) {
        if (matches(topic, test) && matches(pattern, test) && !matches(except, test))
            group[grouped++] =
                (struct CMUnitTest){test->name, run_registered, .initial_state = test};
        if (grouped && strcmp(test->topic, test[1].topic) != 0) {
            results.failed += _cmocka_run_group_tests(test->topic, group, grouped, NULL, NULL);
            results.run += grouped;
            grouped = 0;
        }
    }
    return results;
}
