/* For every program of tests that has no main() of its own. */
#include "support/testing.h"

int main(int argc, char **argv)
{
    const char *pattern = argc > 1 ? argv[1] : "*";
    test_results results = run_matching_tests("*", pattern, NULL);
    if (!results.run)
        print_error("no topic or test matches \"%s\"\n", pattern);
    return results.failed || !results.run;
}
