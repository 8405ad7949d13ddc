/* Each runs one file's tests, and returns how many failed. */
#ifndef AG_TESTS_CORE_GROUPS_H
#define AG_TESTS_CORE_GROUPS_H

int run_scenarios(void);
int run_promises(void);
int run_plans(void);
int run_atlas(void);
int run_ordering(void);
int run_threads(void);

#endif
