/* The allocator that the library gets: jemalloc's unless a sanitizer is watching. It counts, and
 * now and then it refuses. */
#ifndef STRESS_MEMORY_H
#define STRESS_MEMORY_H

#include "atlasgate/base.h"

const ag_allocator *memory_open(void);
/* Fails the run if anything is still allocated. */
void memory_close(void);
const char *memory_source(void);

void memory_set_unreliable(bool unreliable);
uint64_t memory_refusals(void);

size_t memory_allocated(void);
/* Of the whole process. */
size_t memory_resident(void);

#endif
