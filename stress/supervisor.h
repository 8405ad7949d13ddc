/* Watches a run: that it gets on, that it has covered enough, and that its memory stays flat. */
#ifndef STRESS_SUPERVISOR_H
#define STRESS_SUPERVISOR_H

#include "common/subject.h"
#include "support/counting_allocator.h"

typedef struct goal {
    uint64_t seconds;
    uint64_t commits; /* of each subject */
} goal;

/* Returns once the goal is reached and each subject has provoked all that it should. */
void supervise(subject *const *subjects, size_t count, goal least,
               const counting_allocator *allocator);
void print_tallies(subject *target);

#endif
