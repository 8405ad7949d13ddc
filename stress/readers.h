/* The render threads: they visit the subjects at random, and keep exiting and being replaced. */
#ifndef STRESS_READERS_H
#define STRESS_READERS_H

#include "common/subject.h"

enum { MOST_SUBJECTS = 8 };

typedef struct readers readers;

readers *readers_start(subject *const *subjects, size_t count);
/* Returns how many threads there have been. */
uint64_t readers_stop(readers *everyone);

#endif
