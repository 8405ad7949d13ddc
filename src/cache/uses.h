/* One word for each sprite of an atlas: how it stands, and the frame in which it was last used.
 *
 * It lies beside the tree, so marking a use copies nothing. A use and an eviction both change the
 * word by compare-and-swap, so exactly one of them wins, and a sprite that was touched in time is
 * never evicted. Any thread may call these without a lock, except where noted. */
#ifndef AG_CACHE_USES_H
#define AG_CACHE_USES_H

#include "cache/sparse.h"
#include "mapping/handles.h"

/* From the lowest bit: 28 of frame, 4 of flags, 6 of standing, 2 of gutter, 24 of generation. */
typedef uint64_t ag_use;

#define AG_USE_FRAME ((ag_use)0xfffffff)
#define AG_USE_EVICTABLE ((ag_use)1 << 28)
#define AG_USE_PINNED ((ag_use)1 << 29)
#define AG_USE_LEAVING ((ag_use)1 << 30)  /* a remove was accepted, or it is being evicted */
#define AG_USE_RECORDED ((ag_use)1 << 31) /* the trace has it as added */
#define AG_USE_STANDING ((ag_use)0x3f << 32)
#define AG_USE_GUTTER ((ag_use)3 << 38) /* how that of its visible image was made, for patches */

/* An age is exact up to here. A greater one reads as at least this, however long ago it was. */
#define AG_USE_OLDEST (UINT32_C(1) << 27)

/* Just after a tick, all that the next frame will draw is one frame old. */
enum { AG_IDLE_AGE = 2 };

enum { AG_USE_STANDING_SHIFT = 32, AG_USE_GUTTER_SHIFT = 38, AG_USE_GENERATION_SHIFT = 40 };
enum { AG_USES_KEPT = 4096 }; /* no slot below is trimmed */

/* All zeros, and the tag, to start with. */
typedef struct ag_uses {
    ag_sparse words;
    uint64_t tag_bits;
    _Atomic(uint64_t) frame; /* only ag_uses_tick() changes it */
    uint64_t recyclings_seen;
} ag_uses;

/* One thread at a time makes room for a handle, and then starts it, pending and used just now. */
bool ag_uses_reserve(ag_uses *uses, ag_heap *heap, ag_sprite sprite);
void ag_uses_start(ag_uses *uses, ag_sprite sprite, ag_use flags);
void ag_uses_release(ag_uses *uses, ag_heap *heap);

/* Looks at up to `chunks` chunks of words, and retires those that have nothing left to tell.
 * Returns whether more is left. Never during a reserve and its start. */
bool ag_uses_trim(ag_uses *uses, const ag_handles *handles, uint32_t chunks, ag_retired *retired,
                  ag_grace *grace);
/* NULL, or what is wrong. Never during a trim. */
const char *ag_uses_validate(const ag_uses *uses);

/* Begins the next frame. */
void ag_uses_tick(ag_uses *uses);

/* No later slot has a word. A trim lowers it. */
uint32_t ag_uses_slot_count(const ag_uses *uses);
/* The slot's word, and whose it is; 0 if it never had a sprite, or has been trimmed. */
ag_use ag_uses_read_slot(const ag_uses *uses, uint32_t slot, ag_sprite *sprite);
/* 0 if the word is another sprite's. */
ag_use ag_uses_read(const ag_uses *uses, ag_sprite sprite);
ag_use ag_uses_touch(ag_uses *uses, ag_sprite sprite);
/* Quicker, for a caller that is in a read section already, or otherwise keeps trims out. */
ag_use ag_uses_touch_in_section(ag_uses *uses, ag_sprite sprite);
ag_use ag_uses_read_slot_in_section(const ag_uses *uses, uint32_t slot, ag_sprite *sprite);

/* These do nothing if the word is another sprite's. */
void ag_uses_set_flag(ag_uses *uses, ag_sprite sprite, ag_use flag, bool on);
void ag_uses_set_standing(ag_uses *uses, ag_sprite sprite, ag_status standing);
/* Marks the sprite as leaving, unless its word has changed from `seen`. */
bool ag_uses_claim(ag_uses *uses, ag_sprite sprite, ag_use seen);

/* What was last set, even if the sprite is leaving. */
static inline ag_status ag_use_stored_standing(ag_use use)
{
    return (ag_status)((use & AG_USE_STANDING) >> AG_USE_STANDING_SHIFT);
}

/* AG_OK if visible, AG_PENDING, AG_DEVICE_LOST, AG_STALE_HANDLE, or why its add failed. */
static inline ag_status ag_use_standing(ag_use use)
{
    return !use || use & AG_USE_LEAVING ? AG_STALE_HANDLE : ag_use_stored_standing(use);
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
    return age > AG_USE_FRAME / 4 * 3 ? 0 : age;
}

/* Whether it may be evicted now. */
static inline bool ag_use_is_idle(ag_use use, uint64_t frame)
{
    return ag_use_may_be_evicted(use) && ag_use_age(use, frame) >= AG_IDLE_AGE;
}

/* Whose the word of that slot is. */
static inline ag_sprite ag_use_sprite(const ag_uses *uses, ag_use use, uint32_t slot)
{
    return ag_sprite_from(uses->tag_bits, (uint32_t)(use >> AG_USE_GENERATION_SHIFT), slot);
}

#endif
