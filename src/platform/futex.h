/* Sleeping on an atomic word of 32 bits. */
#ifndef AG_PLATFORM_FUTEX_H
#define AG_PLATFORM_FUTEX_H

#include <stdint.h>

/* Sleeps while the word is `expected`, until the deadline at most. It may return early. */
void ag_futex_wait(const void *word, uint32_t expected, uint64_t deadline);
void ag_futex_wake_all(const void *word);
/* In the child of a fork, whose parent's other threads are gone. */
void ag_futex_forget_sleepers(void);

#endif
