/* Each runs one file's tests, and returns how many failed. */
#ifndef AG_TESTS_PROOF_GROUPS_H
#define AG_TESTS_PROOF_GROUPS_H

int test_gate_properties(void);
int test_gate_hosts(void);

#endif
