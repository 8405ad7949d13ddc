/* What the program says on standard error, and how it ends. */
#ifndef AG_CLI_COMMON_CONSOLE_H
#define AG_CLI_COMMON_CONSOLE_H

#include "atlasgate/base.h"
#include "platform/compiler.h"

enum { EXIT_CHECK_FAILED = 1, EXIT_CANNOT_RUN = 2 };

/* One line. Control characters are replaced, since file names and ids end up here. */
AG_PRINTF(1, 2)
void complain(const char *format, ...);

double seconds_now(void);
void sleep_until(double seconds);

/* One line that is redrawn in place, and only on a terminal. */
typedef struct progress {
    bool enabled;
    double last_drawn;
} progress;

progress start_progress(void);
AG_PRINTF(3, 4)
void show_progress(progress *bar, double fraction, const char *format, ...);
void clear_progress(const progress *bar);

#endif
