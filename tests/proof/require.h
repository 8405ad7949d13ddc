/* Checks that say what was wanted, for the tests of this folder. */
#ifndef AG_TESTS_PROOF_REQUIRE_H
#define AG_TESTS_PROOF_REQUIRE_H

#include "atlasgate/base.h"
#include "support/must_allocate.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* For the longest loops: 1, or more in a build that runs many times slower. */
#ifndef SLOWDOWN
#define SLOWDOWN 1
#endif

/* Statuses as a set, for calls whose contract allows several. */
typedef uint64_t status_set;
#define ONLY(status) ((status_set)1 << (status))

/* Unlike cmocka's own assertions, these can be caught by expect_assert_failure(), and the static
 * analyser knows that they do not return. Only the test's main thread may use them. */
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : requirement_broken(#condition, __FILE__, __LINE__))
#define REQUIRE_EQUAL(got, wanted) require_equal(got, wanted, #got, __FILE__, __LINE__)
#define REQUIRE_ONE_OF(got, set) require_one_of(got, set, #got, __FILE__, __LINE__)
#define REQUIRE_STATUS(got, wanted) require_one_of(got, ONLY(wanted), #got, __FILE__, __LINE__)
#define REQUIRE_OK(got) require_one_of(got, ONLY(AG_OK), #got, __FILE__, __LINE__)

_Noreturn void requirement_broken(const char *what, const char *file, int line);
void require_equal(uint64_t got, uint64_t wanted, const char *what, const char *file, int line);
void require_one_of(ag_status got, status_set wanted, const char *what, const char *file, int line);

#endif
