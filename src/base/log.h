#ifndef AG_BASE_LOG_H
#define AG_BASE_LOG_H

#include "atlasgate/base.h"
#include "platform/compiler.h"

/* NULL gives a logger that is silent. */
ag_logger ag_logger_from(const ag_logger *hooks);

AG_PRINTF(3, 4)
void ag_log(const ag_logger *logger, ag_log_level level, const char *format, ...);

/* Logs why a call is refused, and evaluates to `status`. */
#define AG_REFUSE(logger, status, ...) (ag_log(logger, AG_LOG_ERROR, __VA_ARGS__), (status))

#endif
