/* Another thread that stays inside a read section until it is told to leave. */
#ifndef AG_TESTS_SUPPORT_PARKED_READER_H
#define AG_TESTS_SUPPORT_PARKED_READER_H

#include "atlasgate/snapshot.h"

#include <pthread.h>

typedef struct parked_reader {
    const ag_mapping *mapping;
    const ag_snapshot *snapshot; /* of its section; the test may read it while the reader stays */
    pthread_barrier_t meeting;
    pthread_t thread;
} parked_reader;

/* Returns once the reader is inside. */
void park_reader(parked_reader *reader, const ag_mapping *mapping);
/* Returns once it has left, and its thread has ended. */
void unpark_reader(parked_reader *reader);

#endif
