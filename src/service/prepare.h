/* From a caller's changes to a request, on the caller's thread and without a lock. */
#ifndef AG_SERVICE_PREPARE_H
#define AG_SERVICE_PREPARE_H

#include "service/request.h"

/* What a group of changes will take of the queue. */
typedef struct ag_load {
    uint32_t uploads;
    size_t bytes;
    uint64_t timeout_ns;
} ag_load;

ag_status ag_check_changes(ag_atlas *atlas, const ag_change *changes, size_t count, ag_load *load);
/* Copies the pixels and keys of changes that have been checked. NULL if memory ran out. */
ag_request *ag_prepare_request(ag_atlas *atlas, const ag_change *changes, size_t count);
/* The desc has been checked. */
ag_sprite_desc ag_known_desc(const ag_sprite_desc *given);

#endif
