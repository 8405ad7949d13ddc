#include "support/parked_reader.h"

#include "support/require.h"

static void *stay_inside(void *argument)
{
    parked_reader *reader = argument;
    reader->snapshot = ag_read_begin(reader->mapping);
    pthread_barrier_wait(&reader->meeting);
    pthread_barrier_wait(&reader->meeting);
    ag_read_end(reader->snapshot);
    return NULL;
}

void park_reader(parked_reader *reader, const ag_mapping *mapping)
{
    reader->mapping = mapping;
    REQUIRE_EQUAL(pthread_barrier_init(&reader->meeting, NULL, 2), 0);
    reader->thread = start_thread(stay_inside, reader);
    pthread_barrier_wait(&reader->meeting);
}

void unpark_reader(parked_reader *reader)
{
    pthread_barrier_wait(&reader->meeting);
    pthread_join(reader->thread, NULL);
    pthread_barrier_destroy(&reader->meeting);
}
