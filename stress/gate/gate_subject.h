/* The gate alone, driven as by an engine with its own packer and copy queue. */
#ifndef STRESS_GATE_SUBJECT_H
#define STRESS_GATE_SUBJECT_H

#include "common/subject.h"

/* Free it once it has finished. */
subject *gate_subject_start(const ag_allocator *allocator);

#endif
