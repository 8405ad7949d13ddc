/* From a caller's changes to a request, on the caller's thread and without a lock.
 *
 * Each desc is read once. Any `release` may free the caller's descs, changes and results along with
 * the pixels, so nothing of the caller's is touched once the first could have run. */
#ifndef AG_API_CHANGES_H
#define AG_API_CHANGES_H

#include "requests/request.h"
#include "settings/settings.h"

/* The library's own copy of a change. */
typedef struct ag_known_change {
    ag_sprite sprite;
    bool uploads;
    bool is_unusual;     /* see sources.h */
    ag_rect region;      /* this and the desc are set only if it uploads */
    ag_sprite_desc desc; /* both sides are 0 if one is */
} ag_known_change;

/* Changes that have been checked, and what they will take of the queue. */
typedef struct ag_changes {
    ag_known_change *items;
    size_t count;
    uint32_t uploads, prompt_uploads;
    bool imports, patches;
    bool heals;       /* it is an add that has become the update of its key's lost sprite */
    size_t bytes;     /* of their regions */
    uint64_t storage; /* for the copies of their pixels */
    uint64_t timeout_ns;
} ag_changes;

/* `known->items` has room for `known->count`, and the rest is zeros. */
ag_status ag_read_changes(const ag_settings *settings, ag_heap *heap, const ag_change *given,
                          ag_changes *known);
/* 0 if no memory could be that large. */
size_t ag_request_bytes(const ag_changes *changes);
/* Copies the pixels and keys into `request`, which has `size` bytes. False if memory ran out. */
bool ag_fill_request(ag_request *request, size_t size, const ag_settings *settings, ag_heap *heap,
                     const ag_changes *changes);
/* For one that has been filled, or has failed to be, and was not accepted. */
void ag_free_request_keys(ag_request *request, ag_heap *heap);

#endif
