#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

ag_logger ag_logger_from(const ag_logger *hooks)
{
    return hooks ? *hooks : (ag_logger){0};
}

void ag_log(const ag_logger *logger, ag_log_level level, const char *format, ...)
{
    if (!logger->write)
        return;
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    logger->write(logger->user, level, message);
}
