/* A logger that keeps its last line, for one thread. */
#ifndef AG_TESTS_SUPPORT_LOG_RECORD_H
#define AG_TESTS_SUPPORT_LOG_RECORD_H

#include "atlasgate/base.h"

#include <stdio.h>

typedef struct log_record {
    char last[256];
} log_record;

static inline void log_record_write(void *user, ag_log_level level, const char *message)
{
    (void)level;
    log_record *log = user;
    (void)snprintf(log->last, sizeof log->last, "%s", message);
}

static inline ag_logger log_record_hook(log_record *log)
{
    return (ag_logger){log, log_record_write};
}

#endif
