#include "require.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static char message[1024]; /* cmocka keeps the pointer */

void requirement_broken(const char *what, const char *file, int line)
{
    mock_assert(false, what, file, line);
    abort();
}

void require_equal(uint64_t got, uint64_t wanted, const char *what, const char *file, int line)
{
    if (got == wanted)
        return;
    snprintf(message, sizeof message, "%s is %" PRIu64 ", not %" PRIu64, what, got, wanted);
    requirement_broken(message, file, line);
}

void require_one_of(ag_status got, status_set wanted, const char *what, const char *file, int line)
{
    if (wanted & ONLY(got))
        return;
    snprintf(message, sizeof message, "%s is \"%s\"; allowed:", what, ag_status_text(got));
    for (unsigned status = 0; status < 64; status++) {
        size_t used = strlen(message);
        if (wanted & ONLY(status))
            snprintf(message + used, sizeof message - used, " \"%s\"",
                     ag_status_text((ag_status)status));
    }
    requirement_broken(message, file, line);
}
