/* Checks for code that tests, the stress and benchmarks share, so they do without cmocka. Any
 * thread may make them, and the static analyser knows that a broken one does not return. */
#ifndef AG_TESTS_SUPPORT_REQUIRE_H
#define AG_TESTS_SUPPORT_REQUIRE_H

#include "atlasgate/base.h"
#include "platform/compiler.h"
#include "support/must_allocate.h"
#include "support/system.h"

#include <pthread.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Statuses as a set, for calls whose contract allows several. */
typedef uint64_t status_set;
#define ONLY(status) ((status_set)1 << (status))

#define FAIL_BECAUSE(...) requirement_broken(__FILE__, __LINE__, __VA_ARGS__)
#define REQUIRE_THAT(condition, ...) ((condition) ? (void)0 : FAIL_BECAUSE(__VA_ARGS__))
#define REQUIRE(condition) REQUIRE_THAT(condition, "%s", #condition)
#define REQUIRE_EQUAL(got, wanted) require_equal(got, wanted, #got, __FILE__, __LINE__)
/* These three return the status. */
#define REQUIRE_ONE_OF(got, set) require_one_of(got, set, #got, __FILE__, __LINE__)
#define REQUIRE_STATUS(got, wanted) require_one_of(got, ONLY(wanted), #got, __FILE__, __LINE__)
#define REQUIRE_OK(got) require_one_of(got, ONLY(AG_OK), #got, __FILE__, __LINE__)

/* Hears of a broken requirement. If it is NULL or returns, the program says why and aborts. */
extern void (*on_broken_requirement)(const char *message, const char *file, int line);

AG_PRINTF(3, 4)
_Noreturn void requirement_broken(const char *file, int line, const char *format, ...);
void require_equal(uint64_t got, uint64_t wanted, const char *what, const char *file, int line);
ag_status require_one_of(ag_status got, status_set wanted, const char *what, const char *file,
                         int line);

pthread_t start_thread(void *(*body)(void *), void *argument);

#endif
