#include "support/require.h"

#include <inttypes.h>
#include <stdarg.h>

void (*on_broken_requirement)(const char *message, const char *file, int line);

void requirement_broken(const char *file, int line, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): wrong when it checks several files */
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (on_broken_requirement)
        on_broken_requirement(message, file, line);
    fprintf(stderr, "%s:%d: %s\n", file, line, message);
    abort();
}

void require_equal(uint64_t got, uint64_t wanted, const char *what, const char *file, int line)
{
    if (got != wanted)
        requirement_broken(file, line, "%s is %" PRIu64 ", not %" PRIu64, what, got, wanted);
}

ag_status require_one_of(ag_status got, status_set wanted, const char *what, const char *file,
                         int line)
{
    if (got < 64 && (wanted & ONLY(got)))
        return got;
    char allowed[800] = "";
    for (ag_status status = 0; status < 64; status++) {
        size_t used = strlen(allowed);
        if (wanted & ONLY(status))
            snprintf(allowed + used, sizeof allowed - used, " \"%s\"", ag_status_text(status));
    }
    requirement_broken(file, line, "%s is \"%s\"; allowed:%s", what, ag_status_text(got), allowed);
}

pthread_t start_thread(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    REQUIRE_EQUAL(pthread_create(&thread, NULL, body, argument), 0);
    return thread;
}
