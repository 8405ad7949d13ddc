/* Which seeds a random test runs:
 *     ATLASGATE_SEEDS=50000  that many, from 1, in place of the test's own number
 *     ATLASGATE_SEED=1234    only that one, printing every call; with both, the first of many */
#ifndef AG_TESTS_MODEL_SEEDS_H
#define AG_TESTS_MODEL_SEEDS_H

#include "support/testing.h"

/* True if it ran at least the usual number of seeds. */
bool run_seeds(uint64_t usual_count, void (*run)(uint64_t seed, void *context), void *context);

/* Prints a line, if a single seed was asked for. */
__attribute__((format(printf, 1, 2))) void narrate(const char *format, ...);

#endif
