/* Each runs one file's tests, and returns how many failed. */
#ifndef AG_TESTS_PROOF_GROUPS_H
#define AG_TESTS_PROOF_GROUPS_H

int test_gate_properties(void);
int test_gate_hosts(void);
int test_atlas_properties(void);
int test_atlas_stalls(void);
int test_atlas_waiting(void);
int test_atlas_misuse(void);
int test_atlas_threads(void);
int test_failures(void);
int test_failures_in_bulk(void);
int test_fork(void);

#endif
