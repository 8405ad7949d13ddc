/* cmocka, with the headers that it needs first. The rest of this folder does without it. */
#ifndef AG_TESTS_SUPPORT_TESTING_H
#define AG_TESTS_SUPPORT_TESTING_H

#include "atlasgate/base.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A failure names both statuses. */
#define assert_status(call, expected)                                                              \
    assert_string_equal(ag_status_text(call), ag_status_text(expected))
#define assert_ok(call) assert_status(call, AG_OK)

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

#endif
