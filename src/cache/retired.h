/* Blocks that lock-free readers may still be in, waiting for a grace period. One thread at a time.
 */
#ifndef AG_CACHE_RETIRED_H
#define AG_CACHE_RETIRED_H

#include "base/heap.h"
#include "sync/rcu.h"

/* Lies at the start of its block, where readers do not look. */
typedef struct ag_block_header {
    struct ag_block_header *next;
    uint64_t stamp;
    size_t bytes; /* of the whole block; set by its maker */
} ag_block_header;

/* All zeros is empty. */
typedef struct ag_retired {
    ag_block_header *oldest, *newest;
    size_t bytes;
} ag_retired;

/* No new reader can reach the block. */
void ag_retired_add(ag_retired *retired, ag_grace *grace, ag_block_header *block);
/* Frees up to `most` blocks whose stamps have passed. */
void ag_retired_free(ag_retired *retired, ag_heap *heap, uint64_t passed, size_t most);
/* NULL, or what is wrong. */
const char *ag_retired_validate(const ag_retired *retired);

#endif
