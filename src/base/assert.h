/* Invariants. They are for the library's own mistakes: a caller's mistake gets a status. */
#ifndef AG_BASE_ASSERT_H
#define AG_BASE_ASSERT_H

#include "platform/fatal.h"

#ifndef AG_ASSERTIONS
#define AG_ASSERTIONS 0
#endif

#ifndef AG_SOURCE /* scripts/amalgamate keeps the names of the files that it joins */
#define AG_SOURCE __FILE__
#endif

#define AG_QUOTE(text) #text
#define AG_QUOTE_VALUE(macro) AG_QUOTE(macro)
#define AG_BROKEN(text) AG_SOURCE ":" AG_QUOTE_VALUE(__LINE__) ": " text " does not hold"

/* Aborts if the condition is false. Without the `assertions` option it is compiled but not run. */
#if AG_ASSERTIONS
#define AG_ASSERT(condition) ((condition) ? (void)0 : ag_fatal(AG_BROKEN(#condition)))
#else
#define AG_ASSERT(condition) ((void)(0 && (condition)))
#endif

/* For a function `const char *ag_X_validate(const ag_X *)`, which is in every build and returns
 * NULL, or else the first invariant that is broken. */
#define AG_VERIFY(condition)                                                                       \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return AG_BROKEN(#condition);                                                          \
    } while (0)

/* Passes on what the `validate` of a part has found. */
#define AG_VERIFY_PART(validation)                                                                 \
    do {                                                                                           \
        const char *broken_in_part = (validation);                                                 \
        if (broken_in_part)                                                                        \
            return broken_in_part;                                                                 \
    } while (0)

#endif
