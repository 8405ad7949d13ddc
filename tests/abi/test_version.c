#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

#include "atlasgate/atlasgate.h"

static void headers_library_and_package_agree_on_the_version(void **state)
{
    (void)state;
    char in_headers[32];
    snprintf(in_headers, sizeof in_headers, "%d.%d.%d", AG_VERSION_MAJOR, AG_VERSION_MINOR,
             AG_VERSION_PATCH);
    assert_string_equal(in_headers, PACKAGE_VERSION);
    assert_string_equal(ag_version(), PACKAGE_VERSION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(headers_library_and_package_agree_on_the_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
