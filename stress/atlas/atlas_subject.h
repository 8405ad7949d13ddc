/* An atlas, with producers that change it and a thread that runs its frames. */
#ifndef STRESS_ATLAS_SUBJECT_H
#define STRESS_ATLAS_SUBJECT_H

#include "atlasgate/threads.h"
#include "common/subject.h"

/* NULL past the last. */
const char *atlas_subject_name(size_t number);
bool atlas_subject_exists(const char *name);
/* Free it once it has finished. */
subject *atlas_subject_start(const char *name, ag_threads *threads, const ag_allocator *allocator);

#endif
