#include "trace/reader_ids.h"

#include "base/hash.h"

/* The bucket that has `name`, or the empty one where it belongs. */
static uint32_t *bucket_of(const ag_trace_ids *ids, const char *name)
{
    size_t mask = ids->bucket_count - 1;
    for (size_t i = ag_hash_bytes(name, strlen(name)) & mask;; i = (i + 1) & mask) {
        uint32_t *bucket = &ids->buckets[i];
        if (!*bucket || strcmp(ids->names + ids->items[*bucket - 1].name, name) == 0)
            return bucket;
    }
}

static bool double_buckets(ag_trace_ids *ids, ag_heap *heap)
{
    size_t count = ids->bucket_count ? 2 * ids->bucket_count : 64;
    uint32_t *buckets = ag_alloc_zeroed(heap, count * sizeof *buckets);
    if (!buckets)
        return false;
    ag_free(heap, ids->buckets, ids->bucket_count * sizeof *buckets);
    ids->buckets = buckets;
    ids->bucket_count = count;
    for (uint32_t i = 0; i < ids->count; i++)
        *bucket_of(ids, ids->names + ids->items[i].name) = i + 1;
    return true;
}

ag_trace_id *ag_trace_ids_get(ag_trace_ids *ids, ag_heap *heap, const char *name)
{
    if (2 * ids->count >= ids->bucket_count && !double_buckets(ids, heap))
        return NULL;
    uint32_t *bucket = bucket_of(ids, name);
    if (!*bucket) {
        size_t size = strlen(name) + 1;
        if (!AG_GROW(heap, ids->items, ids->capacity, ids->count + 1) ||
            !AG_GROW(heap, ids->names, ids->names_capacity, ids->names_size + size))
            return NULL;
        memcpy(ids->names + ids->names_size, name, size);
        ids->items[ids->count].name = (uint32_t)ids->names_size;
        ids->names_size += size;
        *bucket = (uint32_t)++ids->count;
    }
    return &ids->items[*bucket - 1];
}

void ag_trace_ids_free(ag_trace_ids *ids, ag_heap *heap)
{
    ag_free(heap, ids->items, ids->capacity * sizeof *ids->items);
    ag_free(heap, ids->names, ids->names_capacity);
    ag_free(heap, ids->buckets, ids->bucket_count * sizeof *ids->buckets);
}
