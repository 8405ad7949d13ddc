#include "cli/common/console.h"

#include "cli/common/failure.h"
#include "platform/clock.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define CLEAR_LINE "\r\033[K"
#define BAR_CELLS 20
#define REDRAW_SECONDS 0.1

void complain(const char *format, ...)
{
    failure line;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line.text, sizeof line.text, format, arguments);
    va_end(arguments);
    for (char *c = line.text; *c; c++)
        if (iscntrl((unsigned char)*c))
            *c = '?';
    fprintf(stderr, "%satlasgate: %s\n", isatty(STDERR_FILENO) ? CLEAR_LINE : "", line.text);
}

double seconds_now(void)
{
    return (double)ag_now() * 1e-9;
}

void sleep_until(double seconds)
{
    ag_sleep(ag_time_until((uint64_t)(seconds * 1e9)));
}

progress start_progress(void)
{
    return (progress){.enabled = isatty(STDERR_FILENO)};
}

void show_progress(progress *bar, double fraction, const char *format, ...)
{
    if (!bar->enabled || seconds_now() < bar->last_drawn + REDRAW_SECONDS)
        return;
    bar->last_drawn = seconds_now();
    char cells[BAR_CELLS + 1] = "";
    for (int i = 0; i < BAR_CELLS; i++)
        cells[i] = i < fraction * BAR_CELLS ? '#' : '.';
    char text[80 - BAR_CELLS - 3]; /* a line that wraps cannot be redrawn */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, CLEAR_LINE "[%s] %s", cells, text);
}

void clear_progress(const progress *bar)
{
    if (bar->enabled)
        fputs(CLEAR_LINE, stderr);
}
