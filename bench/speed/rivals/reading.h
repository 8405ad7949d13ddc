/* The ways to look sprites up, atlasgate's and its rivals', all of one shape. */
#ifndef BENCH_RIVALS_READING_H
#define BENCH_RIVALS_READING_H

#include "rivals/tables.h"

#include <pthread.h>

uint64_t newest_epoch(const ag_mapping *mapping);

/* A way uses only the members that it needs. */
typedef struct sources {
    const ag_mapping *mapping;
    flat *array;
    tables *hashed;
    _Alignas(64) pthread_rwlock_t lock; /* guards `array` */
} sources;

/* Fills `locations[0..count)` and returns how many are visible. */
typedef size_t read_fn(sources *from, const ag_sprite *sprites, size_t count,
                       ag_location *locations);

read_fn read_batch;        /* one section, one call */
read_fn read_batch_held;   /* one hold, one call */
read_fn read_singly;       /* one section, a call for each sprite */
read_fn read_section_each; /* a section for each sprite */
read_fn read_flat_records; /* no synchronization at all */
read_fn read_flat_answers; /* likewise */
read_fn read_lfht;
read_fn read_ck;
read_fn read_locked;    /* the lock is taken once */
read_fn read_lock_each; /* the lock is taken for each sprite */

typedef struct way {
    const char *benchmark, *subject;
    read_fn *read;
} way;

#endif
