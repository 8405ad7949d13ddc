/* Each runs one file's tests and returns how many failed. */
#ifndef AG_TESTS_LAYOUT_GROUPS_H
#define AG_TESTS_LAYOUT_GROUPS_H

int run_space_tests(void);
int run_placing_tests(void);
int run_planning_tests(void);
int run_random_tests(void);

#endif
