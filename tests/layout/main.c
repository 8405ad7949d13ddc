#include "groups.h"

int main(void)
{
    int failed = run_space_tests();
    failed += run_placing_tests();
    failed += run_planning_tests();
    failed += run_random_tests();
    return failed != 0;
}
