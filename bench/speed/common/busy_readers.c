#include "common/busy_readers.h"

#include "rivals/reading.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { JOB = 256 };

struct busy_readers {
    sources from;
    ag_sprite *sprites;
    size_t count;
    pthread_t *threads;
    unsigned size;
    atomic_bool busy;
    bool ending;
    pthread_barrier_t turn; /* everyone meets here to resume, and again to pause */
};

static void *read_while_busy(void *argument)
{
    busy_readers *readers = argument;
    ag_location locations[JOB];
    for (;;) {
        pthread_barrier_wait(&readers->turn);
        if (readers->ending)
            return NULL;
        for (size_t job = 0; readers->busy; job = (job + 1) % (readers->count / JOB))
            read_batch(&readers->from, &readers->sprites[job * JOB], JOB, locations);
        pthread_barrier_wait(&readers->turn);
    }
}

busy_readers *busy_readers_create(unsigned readers, const ag_mapping *mapping,
                                  const ag_sprite *sprites, size_t count)
{
    busy_readers *made = allocate_touched(1, sizeof *made);
    made->from.mapping = mapping;
    made->sprites =
        memcpy(allocate_touched(count, sizeof *sprites), sprites, count * sizeof *sprites);
    made->count = count;
    made->threads = allocate_touched(readers + 1, sizeof *made->threads);
    made->size = readers;
    pthread_barrier_init(&made->turn, NULL, readers + 1);
    for (unsigned i = 0; i < readers; i++)
        made->threads[i] = start_thread(read_while_busy, made);
    return made;
}

void busy_readers_destroy(busy_readers *readers)
{
    readers->ending = true;
    pthread_barrier_wait(&readers->turn);
    for (unsigned i = 0; i < readers->size; i++)
        pthread_join(readers->threads[i], NULL);
    pthread_barrier_destroy(&readers->turn);
    free(readers->threads);
    free(readers->sprites);
    free(readers);
}

void busy_readers_resume(busy_readers *readers)
{
    readers->busy = true;
    pthread_barrier_wait(&readers->turn);
}

void busy_readers_pause(busy_readers *readers)
{
    readers->busy = false;
    pthread_barrier_wait(&readers->turn);
}
