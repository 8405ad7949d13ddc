/* The next ticket while it is being put together: its entries, and the ops that carry them out. */
#ifndef AG_JOBS_STAGING_H
#define AG_JOBS_STAGING_H

#include "space/space.h"

/* All zeros, and a space, to start with. */
typedef struct ag_staging {
    ag_space *space;
    ag_entry *entries;
    ag_op *ops;
    size_t count, op_count, entry_capacity, op_capacity;
    bool is_late; /* its batches are to be held back */
} ag_staging;

void ag_staging_release(ag_staging *staged);
void ag_staging_clear(ag_staging *staged);
/* Makes room for so many more of the following. */
bool ag_staging_reserve(ag_staging *staged, size_t more);

/* `spot` is NULL for a sprite without area. The upload must stay until its batch is over. */
void ag_stage_upload(ag_staging *staged, ag_sprite sprite, uint64_t user_data, ag_upload *upload,
                     const ag_layout_spot *spot);
/* Adds an op, and cuts its region out of the ops from `first` on. False if memory ran out. */
bool ag_stage_over(ag_staging *staged, size_t first, const ag_op *op);
void ag_stage_remove(ag_staging *staged, ag_sprite sprite);
/* False if the slot shows nothing. */
bool ag_stage_move(ag_staging *staged, uint32_t slot, const ag_layout_spot *to);

/* Cuts the ops into batches. After a failure the list has some of them. */
ag_status ag_staging_make_batches(const ag_staging *staged, ag_batch_kind kind, ag_link *batches);

#endif
