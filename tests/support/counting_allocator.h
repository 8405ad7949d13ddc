/* An allocator that counts, fails on request, and checks how it is used. Any thread may use it. */
#ifndef AG_TESTS_SUPPORT_COUNTING_ALLOCATOR_H
#define AG_TESTS_SUPPORT_COUNTING_ALLOCATOR_H

#include "atlasgate/base.h"

#include <stdatomic.h>

/* Read the members freely. It takes no lock, so it hides no race from ThreadSanitizer. */
typedef struct counting_allocator {
    ag_allocator hooks;     /* give the library `&allocator.hooks` */
    atomic_size_t attempts; /* to allocate, the failed ones included */
    atomic_size_t failures;
    atomic_size_t live_blocks, live_bytes, peak_bytes;
    atomic_size_t misuses; /* a bad size or alignment, or a release of NULL or with another size */
    atomic_size_t fail_first, fail_last; /* numbers of attempts */
    atomic_uint fail_one_in;             /* attempts, as if by chance; 0 is none */
    const ag_allocator *source; /* of the memory, set before its first use; NULL is the C library */
} counting_allocator;

/* The allocator must not move afterwards. Fresh and released memory is filled with junk. */
void counting_allocator_init(counting_allocator *allocator);

/* Fails only the `nth` allocation from now; 1 is the next. */
void counting_allocator_fail_nth(counting_allocator *allocator, size_t nth);
/* Fails that one and all after it. */
void counting_allocator_fail_from(counting_allocator *allocator, size_t nth);
/* Stops failing, and says whether an allocation failed since one of the two calls above. */
bool counting_allocator_stop_failing(counting_allocator *allocator);

/* True if nothing is leaked and nothing was misused; otherwise says what on standard error. */
bool counting_allocator_is_clean(const counting_allocator *allocator);

#endif
