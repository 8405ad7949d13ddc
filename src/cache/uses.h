/* One word for each sprite of an atlas: how it stands, and the frame in which it was last used.
 *
 * It lies beside the tree, so marking a use copies nothing. A use and an eviction both change the
 * word by compare-and-swap, so exactly one of them wins, and a sprite that was touched in time is
 * never evicted. Any thread may call these without a lock, except where noted. */
#ifndef AG_CACHE_USES_H
#define AG_CACHE_USES_H

#include "mapping/handles.h"

/* From the lowest bit: 28 of frame, 4 of flags, 8 of standing, 24 of generation. */
typedef uint64_t ag_use;

#define AG_USE_FRAME ((ag_use)0xfffffff)
#define AG_USE_EVICTABLE ((ag_use)1 << 28)
#define AG_USE_PINNED ((ag_use)1 << 29)
#define AG_USE_LEAVING ((ag_use)1 << 30)  /* a remove was accepted, or it is being evicted */
#define AG_USE_RECORDED ((ag_use)1 << 31) /* the trace has it as added */

typedef struct ag_uses {
    ag_chunks words;
    uint64_t tag_bits;
    _Atomic(uint64_t) frame;
} ag_uses;

/* One thread at a time makes room for a handle, and then starts it, pending and used just now. */
bool ag_uses_reserve(ag_uses *uses, ag_heap *heap, ag_sprite sprite);
void ag_uses_start(ag_uses *uses, ag_sprite sprite, ag_use flags);
void ag_uses_release(ag_uses *uses, ag_heap *heap);

uint32_t ag_uses_slot_count(const ag_uses *uses);
/* The slot's word, and whose it is; 0 if it never had a sprite. */
ag_use ag_uses_read_slot(const ag_uses *uses, uint32_t slot, ag_sprite *sprite);
/* 0 if the word is another sprite's. */
ag_use ag_uses_read(const ag_uses *uses, ag_sprite sprite);
ag_use ag_uses_touch(ag_uses *uses, ag_sprite sprite);

/* These do nothing if the word is another sprite's. */
void ag_uses_set_flag(ag_uses *uses, ag_sprite sprite, ag_use flag, bool on);
void ag_uses_set_standing(ag_uses *uses, ag_sprite sprite, ag_status standing);
/* Marks the sprite as leaving, unless its word has changed from `seen`. */
bool ag_uses_claim(ag_uses *uses, ag_sprite sprite, ag_use seen);

/* AG_OK if visible, AG_PENDING, AG_DEVICE_LOST, AG_STALE_HANDLE, or why its add failed. */
static inline ag_status ag_use_standing(ag_use use)
{
    return !use || use & AG_USE_LEAVING ? AG_STALE_HANDLE : (ag_status)(uint8_t)(use >> 32);
}

static inline bool ag_use_is_alive(ag_use use)
{
    ag_status standing = ag_use_standing(use);
    return standing == AG_OK || standing == AG_PENDING || standing == AG_DEVICE_LOST;
}

static inline bool ag_use_may_be_evicted(ag_use use)
{
    return use & AG_USE_EVICTABLE && ag_use_is_alive(use) && ag_use_standing(use) != AG_PENDING;
}

/* Frames since it was used. Another thread may have seen later ticks than `frame`: that is 0. */
static inline uint32_t ag_use_age(ag_use use, uint64_t frame)
{
    uint32_t age = (uint32_t)((frame - use) & AG_USE_FRAME);
    return age > AG_USE_FRAME / 16 * 15 ? 0 : age;
}

#endif
