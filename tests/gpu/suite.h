#ifndef AG_TESTS_GPU_SUITE_H
#define AG_TESTS_GPU_SUITE_H

#include "game.h"

/* Each returns how many tests failed. */

/* What every back end must do, however it is set up. */
int run_conformance_tests(const host *on, const char *title, host_options options);
int run_format_tests(const host *on);
/* What the two GPU helpers must do besides. */
int run_helper_tests(const host *on);

#endif
