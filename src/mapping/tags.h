/* The numbers by which atlases and gates tell their own handles from each other's. Any thread.
 *
 * A tag that is in use is not given again, and one that comes back waits behind all that are free.
 * Only when every tag is in use are they shared, in turn. There is no lock for fork() to copy while
 * it is held: at worst the child loses a tag. */
#ifndef AG_MAPPING_TAGS_H
#define AG_MAPPING_TAGS_H

#include <stdatomic.h>
#include <stdint.h>

enum { AG_LAST_TAG = UINT16_MAX, AG_TAG_QUEUE = AG_LAST_TAG + 1 };

/* All zeros to start with. Its pages are touched only as tags are used. */
typedef struct ag_tag_pool {
    _Atomic(uint32_t) last_fresh, shared_turns;
    _Atomic(uint64_t) queued, dequeued;
    _Atomic(uint32_t) queue[AG_TAG_QUEUE]; /* how often the cell was written, above its tag */
    _Atomic(uint32_t) users[AG_LAST_TAG + 1];
} ag_tag_pool;

/* From 1 to AG_LAST_TAG. */
uint16_t ag_tags_take(ag_tag_pool *tags);
void ag_tags_give_back(ag_tag_pool *tags, uint16_t tag);

#endif
