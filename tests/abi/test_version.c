#include "atlasgate/atlasgate.h"
#include "support/testing.h"

TEST(headers_library_and_package_agree_on_the_version)
{
    char in_headers[32];
    snprintf(in_headers, sizeof in_headers, "%d.%d.%d", AG_VERSION_MAJOR, AG_VERSION_MINOR,
             AG_VERSION_PATCH);
    assert_string_equal(in_headers, PACKAGE_VERSION);
    assert_string_equal(ag_version(), PACKAGE_VERSION);
}
