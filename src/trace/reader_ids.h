/* Numbers the different ids of a trace, and remembers what last happened to each. */
#ifndef AG_TRACE_READER_IDS_H
#define AG_TRACE_READER_IDS_H

#include "base/heap.h"

typedef struct ag_trace_id {
    uint32_t name;   /* an offset into `names` */
    uint32_t line;   /* of its last add or remove; 0 if there was none */
    uint32_t sprite; /* of its last add */
    bool live;
} ag_trace_id;

/* Starts zeroed. */
typedef struct ag_trace_ids {
    ag_trace_id *items;
    size_t count, capacity;
    char *names;
    size_t names_size, names_capacity;
    uint32_t *buckets; /* open addressing: an index into `items` plus 1, or 0 */
    size_t bucket_count;
} ag_trace_ids;

/* Finds the id, or adds it. Returns NULL if out of memory. Valid until the next call. */
ag_trace_id *ag_trace_ids_get(ag_trace_ids *ids, ag_heap *heap, const char *name);
void ag_trace_ids_free(ag_trace_ids *ids, ag_heap *heap);

#endif
