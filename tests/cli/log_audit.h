/* Holds a layout log against its trace, texel by texel. Ids are numbers below CHURN_IDS. */
#ifndef AG_TESTS_CLI_LOG_AUDIT_H
#define AG_TESTS_CLI_LOG_AUDIT_H

#include <stdint.h>

/* The first rule that the log breaks, or NULL. */
const char *audit_log(const char *trace_path, const char *log_path, uint64_t move_budget,
                      unsigned frames_in_flight);

#endif
