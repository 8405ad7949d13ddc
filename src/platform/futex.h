/* Sleeping on a word of memory. */
#ifndef AG_PLATFORM_FUTEX_H
#define AG_PLATFORM_FUTEX_H

#include <stdint.h>

/* Sleeps while the word is `expected`, until the deadline at most. It may return early. */
void ag_futex_wait(const uint32_t *word, uint32_t expected, uint64_t deadline);
void ag_futex_wake_all(const uint32_t *word);

#endif
