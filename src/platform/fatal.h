#ifndef AG_PLATFORM_FATAL_H
#define AG_PLATFORM_FATAL_H

#include <stdio.h>
#include <stdlib.h>

/* Only for assertions. It is inline so that a library built without them has no way to print. */
_Noreturn static inline void ag_fatal(const char *message)
{
    (void)fprintf(stderr, "atlasgate: %s\n", message);
    abort();
}

#endif
