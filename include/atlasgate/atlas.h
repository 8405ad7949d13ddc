/* The atlas: add, update and remove from any thread; it places, copies, compacts and reclaims.
 *
 * A frame:  add what is missing;  flush;  acquire a snapshot and draw;  tick;
 *           release the snapshot when the frame's fence has passed.
 *
 * Changes to one sprite take effect in the order they were made. Changes to different sprites may
 * become visible in any order, unless they form a group. */
#ifndef ATLASGATE_ATLAS_H
#define ATLASGATE_ATLAS_H

#include "backend.h"
#include "snapshot.h"
#include "threads.h"

#ifdef __cplusplus
extern "C" {
#endif

#define AG_MAX_KEY_BYTES 65536u
#define AG_MAX_GROUP 65536u   /* changes in one ag_atlas_apply() */
#define AG_MAX_GUTTER 256u    /* texels */
#define AG_MAX_AGE 100000000u /* ticks */
#define AG_FOREVER UINT64_MAX /* as a time-out */

/** Numbers a change, or a group of them, from 1. */
typedef uint64_t ag_serial;

/* ---- Creating ---- */

typedef enum ag_event_kind {
    AG_EVENT_PAGE_OPENED = 1, /* `page` */
    AG_EVENT_PAGE_CLOSED = 2, /* `page` */
    AG_EVENT_PLACED = 3,      /* an add or update is visible: `sprite`, `location`, `serial` */
    AG_EVENT_REFUSED = 4,     /* an add or update failed: `sprite`, `status`, `serial` */
    AG_EVENT_MOVED = 5,       /* `sprite`, and its new `location` */
    AG_EVENT_REMOVED = 6,     /* `sprite`, its last `location`, `serial` */
    AG_EVENT_EVICTED = 7,     /* `sprite`, its last `location` */
    AG_EVENT_DONE = 8,        /* a change or group has its outcome: `serial`, `status` */
    AG_EVENT_DEVICE_LOST = 9,
    AG_EVENT_KIND_MAX_ENUM = 0x7fffffff
} ag_event_kind;

/** Members that its kind does not name are zero, except that `location.user_data` is set wherever
 *  `sprite` is. Later versions may add kinds, and members at the end. */
typedef struct ag_event {
    ag_event_kind kind;
    ag_status status;
    ag_serial serial;
    ag_sprite sprite;
    ag_location location;
    ag_page page;
    /** For PLACED and MOVED: nanoseconds from the last report of the ticket to its publication. */
    uint64_t commit_ns;
} ag_event;

/** Starts no threads: the host calls ag_atlas_step() and ag_atlas_reclaim(). */
#define AG_ATLAS_NO_THREADS 0x1u
#define AG_ATLAS_NO_GUTTER 0x2u
/** Starts with a move budget of 0. */
#define AG_ATLAS_NO_COMPACTION 0x4u
/** Every snapshot shows a single page. It starts at `min_side`, and grows up to `page_width` by
 *  `page_height` or shrinks again, each time to a new texture in one commit. It grows ahead of
 *  steady demand, so only an add that comes as a surprise waits for that. */
#define AG_ATLAS_ONE_GROWING_PAGE 0x8u
/** Colour is sRGB-encoded: it matters for generated mips and for the texture's format. */
#define AG_ATLAS_SRGB 0x10u
/** Colour is already multiplied by alpha: it matters for generated mips and clear gutters. */
#define AG_ATLAS_PREMULTIPLIED 0x20u
/** Paints each freed region, magenta where the format has colour, so that stale UVs show. */
#define AG_ATLAS_POISON 0x40u
/** Each add of a key that returns AG_OK is one owner of its sprite, and each remove is one fewer.
 *  Only the last owner's removes it. Finds do not count. Eviction and a failed add end the sprite
 *  for all its owners. */
#define AG_ATLAS_COUNTED_KEYS 0x80u
/** Pages fit the need. One starts at `min_side` and grows as with AG_ATLAS_ONE_GROWING_PAGE, but
 *  does not shrink; others open only while it has its full size. A sprite that is larger than a
 * page gets one of its own, up to `own_page_width` by `own_page_height`, which counts toward
 *  `max_pages` as the pages that its area would fill. Such a sprite never waits for room. A page's
 *  index may be up to 8 past `max_pages`. Not with AG_ATLAS_ONE_GROWING_PAGE, or a texture array.
 */
#define AG_ATLAS_FITTED_PAGES 0x200u

typedef struct ag_atlas_desc {
    uint32_t struct_size;
    uint32_t flags;            /* AG_ATLAS_... */
    const ag_backend *backend; /* required: ag_cpu_backend(), a GPU helper's, or the host's own */
    ag_format format;
    /** Mip levels of every page and sprite; 0 means 1. Regions are aligned to the format's block
     *  times 2^(levels - 1), and the page's sides are rounded down to that. */
    uint32_t levels;
    uint32_t page_width;  /* texels; 0 means 2048 */
    uint32_t page_height; /* 0 means page_width */
    uint32_t max_pages;   /* 0 means 64 */
    uint32_t gutter;      /* texels around each sprite at its smallest level; 0 means 1 */
    uint32_t min_side;    /* of a growing page; 0 means 256 */
    /** Eviction keeps at least this share of the cap free, or on its way back, and more if the
     *  frames in flight are expected to add more; 0 means 20. At most 90. */
    uint32_t headroom_percent;
    /** Texels from one tick to the next; 0 means a quarter of a page. For none at all, see
     *  AG_ATLAS_NO_COMPACTION. */
    uint64_t move_budget;
    /** Adds and updates push back past this many unfinished ones (0 means 16384), this many bytes
     *  of their pixels (0 means 256 MiB), or this many bytes waiting for a grace period (0 means
     *  64 MiB). A change that is alone in the queue may exceed the first two. An upload that
     *  is only ordered is unfinished. */
    uint64_t max_queued_changes, max_queued_bytes, max_retired_bytes;
    ag_threads *threads;           /* shared; NULL means threads of its own */
    const ag_allocator *allocator; /* NULL means the C library's */
    const ag_logger *logger;       /* NULL means silence */

    void *user; /* for the three callbacks, each of which may be NULL */
    /** Hears events in order, one at a time, on whichever thread is doing the owner's work. It
     *  may read and make changes; calls that could wait for the owner are refused. */
    void (*observe)(void *user, const ag_event *event);
    /** Tells an idle host that there are batches to drain or outcomes to read, or, without
     *  threads, a step to make: one step after each call is enough. It is called on any thread,
     *  concurrently, also from inside the host's own calls, so it must take no lock that is held
     *  over those. It must not call atlasgate. */
    void (*wake)(void *user);
    /** Is handed, line by line, a trace of the atlas's adds, removes and ticks for
     *  `atlasgate replay`. Each line ends with a newline, and then a NUL that `length` leaves out.
     *  Called like `observe`. */
    void (*record)(void *user, const char *line, size_t length);

    /** A soft limit on the area of the pages, in texels; 0 means none. Eviction and compaction work
     *  toward it, but an add may pass it, up to the cap. At most the cap. */
    uint64_t area_budget;
    /** An evictable sprite that has not been used in this many whole frames goes soon after, even
     *  if there is room; 0 means no limit. At most AG_MAX_AGE. */
    uint64_t max_age;
    /** Bytes that sprites with AG_SPRITE_MAY_BE_LATE may upload from one tick to the next, but at
     *  least one row; 0 means 1 MiB. */
    uint64_t late_budget;
    /** With AG_ATLAS_FITTED_PAGES, the largest texture that the device allows; 0 means a page's. */
    uint32_t own_page_width, own_page_height;
} ag_atlas_desc;

/** Creates an atlas with no pages yet.
 *  Errors:  AG_BAD_ARGUMENT, AG_LIMIT, AG_OUT_OF_MEMORY, AG_NO_THREAD; what the back end refuses.
 *  Threads: any. */
AG_API ag_status ag_atlas_create(const ag_atlas_desc *desc, ag_atlas **atlas);

/** Waits for its workers' copies and for read sections under way, drops unfinished changes without
 *  events, and frees the atlas. NULL is ignored.
 *  Errors:  AG_BUSY while a snapshot is held or the host has a batch unreported; AG_WOULD_DEADLOCK.
 *  Threads: any, once no other thread is in a call on the atlas or will start one. Only reads and
 *           ag_atlas_report() may still be under way. */
AG_API ag_status ag_atlas_destroy(ag_atlas *atlas);

/** What readers read. It lasts as long as the atlas.
 *  Threads: any. */
AG_API const ag_mapping *ag_atlas_mapping(const ag_atlas *atlas);

/* ---- Changing ---- */

/** The atlas may remove the sprite to make room, unless this frame or the last has used it. The
 *  least recently used go first, or those that leave a hole for a large sprite. A lookup is no use:
 *  touch or find it in each frame that draws it. Nothing grows old enough without ticks. */
#define AG_SPRITE_EVICTABLE 0x1u
/** Compaction leaves the sprite where it is. */
#define AG_SPRITE_PINNED 0x2u
/** The sprite may be placed turned; see AG_LOCATION_ROTATED. Ignored for block formats. */
#define AG_SPRITE_MAY_ROTATE 0x4u
/** The gutter is transparent, instead of a repeat of the sprite's edge. */
#define AG_SPRITE_CLEAR_GUTTER 0x8u
/** If it does not fit at the cap it stays pending, while eviction and compaction make a hole.
 *  Both need ticks, so keep ticking while a flush says AG_PENDING. It stops waiting once a remove
 *  is queued behind it: its own sprite's, or another's by way of groups. A change that would not
 *  fit even if every other sprite was gone fails with AG_FULL. An evictable sprite that is not
 *  used while it waits gives way to those that are. */
#define AG_SPRITE_WAIT_FOR_ROOM 0x10u
/** The pixels are not copied: they must stay as they are until `release` is called. */
#define AG_SPRITE_BORROW_PIXELS 0x20u
/** The fourth channel is data, such as a height or a distance: generated mips are not weighted. */
#define AG_SPRITE_ALPHA_IS_DATA 0x40u
/** The gutter continues the image from its opposite edge, for a pattern that repeats. Not with
 *  AG_ATLAS_NO_GUTTER. At most one of the three gutter flags may be set. */
#define AG_SPRITE_WRAP_GUTTER 0x80u
/** The sprite has no gutter, whatever the atlas's is. Its region is still aligned. */
#define AG_SPRITE_NO_GUTTER 0x100u
/** The pixels and mips are three bytes each, red first, and become opaque. For RGBA8 and BGRA8.
 *  This and the next two convert as they copy, so they copy even pixels that are borrowed. */
#define AG_SPRITE_RGB8 0x200u
/** The pixels have straight alpha, so a premultiplied atlas multiplies them, in linear light. That
 *  is refused for block formats. Not with AG_SPRITE_ALPHA_IS_DATA. */
#define AG_SPRITE_STRAIGHT_ALPHA 0x400u
/** At each level, transparent texels next to visible ones take their colour, so that filtering
 *  leaves no dark outline. For RGBA8, BGRA8 and RGBA16F that are not premultiplied. Not with
 *  AG_SPRITE_ALPHA_IS_DATA. */
#define AG_SPRITE_SPREAD_COLOUR 0x800u
/** The update replaces only the rectangle of `width` by `height` at `patch_x`, `patch_y`. The
 *  sprite keeps its size, gutter and user data. With mips or a block format, each edge of the patch
 *  lies on a multiple of the regions' alignment, or on the sprite's edge. Patches are applied in
 *  order, and only a remove supersedes one. Not with `texture` or AG_SPRITE_MAY_BE_LATE. */
#define AG_SPRITE_PATCH 0x1000u
/** The pixels are uploaded at the pace of `late_budget`, which needs ticks. The sprite shows once
 *  all have arrived, and a flush says AG_PENDING until then. A group is late if all its descs are.
 */
#define AG_SPRITE_MAY_BE_LATE 0x2000u

/** Level k of a sprite is max(1, width >> k) by max(1, height >> k) texels. */
typedef struct ag_mip {
    const void *pixels;
    ptrdiff_t stride; /* as in ag_sprite_desc */
} ag_mip;

typedef struct ag_sprite_desc {
    uint32_t struct_size;
    uint32_t flags;         /* AG_SPRITE_... */
    uint32_t width, height; /* texels; with either 0 it takes no room and needs no pixels */
    const void *pixels;     /* the top row, in the atlas's format unless a flag says otherwise */
    /** Bytes from one row of blocks to the next; negative for bottom-up; 0 means tightly packed. */
    ptrdiff_t stride;
    /** Levels 1 and up, as many as the atlas has. NULL has them generated, on the calling thread,
     *  which block formats cannot be. */
    const ag_mip *mips;
    const void *key; /* any bytes, copied; see ag_atlas_find() */
    size_t key_size; /* 0 means no key */
    uint64_t user_data;
    /** How long to wait when the atlas pushes back; 0 means not at all. The thread that drains
     *  the back end would wait for itself: it should flush and try again instead. */
    uint64_t timeout_ns;
    /** If the call succeeds, even by finding the key, this is called once, on any thread, when the
     *  pixels are no longer needed. It may free the descs and results of the call too. May be NULL.
     *  It must not call atlasgate. */
    void (*release)(void *release_user);
    void *release_user;

    /** Not 0 if the pixels are in a texture of the host's, in place of `pixels` and `mips`; each
     *  back end's header says what the value is. The texture has the atlas's format and levels, and
     *  stays as it is until `release` is called. The sprite is never turned. Not with
     *  AG_SPRITE_CLEAR_GUTTER, or a flag that converts. */
    uint64_t texture;
    uint32_t texture_x, texture_y; /* of the image in it: multiples of the regions' alignment */
    uint32_t patch_x, patch_y;     /* see AG_SPRITE_PATCH */

    /** Any value that sprites which are drawn together have in common; 0 means none. Placing and
     *  compaction try to keep them on at most one page more than their area needs. Compaction may
     *  open pages for that, below the cap. An update keeps the sprite's tag, and ignores this. */
    uint64_t tag;
} ag_sprite_desc;

/** Returns a handle at once; the sprite becomes visible, or fails, later. If a live sprite has the
 *  key already, nothing is added: that sprite is touched, and its handle and serial are returned,
 *  or a new serial that has succeeded if the outcome of that one is about to be forgotten.
 *  If that sprite's pixels were lost with the device, an add outside a group updates it instead.
 *  `sprite` may be NULL, and so may `serial`, here and below.
 *  Errors:  AG_BAD_ARGUMENT, AG_TOO_LARGE, AG_LIMIT, AG_QUEUE_FULL, AG_BACKLOG, AG_DEVICE_LOST,
 *           AG_OUT_OF_MEMORY; AG_WOULD_DEADLOCK for a time-out in a read section or a callback;
 *           AG_UNSUPPORTED for a `texture` that the back end, or the gutter, does not allow.
 *  Outcome: AG_OK, AG_FULL, AG_FRAGMENTED, AG_SPACE_HELD, AG_COPY_FAILED, AG_OUT_OF_MEMORY;
 *           AG_SUPERSEDED if it was removed while waiting for room. A failed add frees its handle
 *           and key, except after AG_DEVICE_LOST, which leaves a lost sprite.
 *  Threads: any. */
AG_API ag_status ag_atlas_add(ag_atlas *atlas, const ag_sprite_desc *desc, ag_sprite *sprite,
                              ag_serial *serial);

/** Replaces the sprite's pixels, size and user data, in a fresh region. It keeps its handle, its
 *  key and whether it is evictable or pinned. If the update fails, the old pixels stay.
 *  An upload in flight finishes, and only the newest update waits behind it.
 *  Errors:  as ag_atlas_add(); AG_STALE_HANDLE. For a patch, AG_BAD_RECT if it is empty, and
 *           AG_UNSUPPORTED with AG_COPY_BETWEEN_PAGES unless there are several fixed pages.
 *  Outcome: as ag_atlas_add(); AG_SUPERSEDED; AG_STALE_HANDLE if the add before it failed. For a
 *           patch, AG_BAD_RECT if it does not suit the sprite, and AG_DEVICE_LOST if that is lost.
 *  Threads: any. */
AG_API ag_status ag_atlas_update(ag_atlas *atlas, ag_sprite sprite, const ag_sprite_desc *desc,
                                 ag_serial *serial);

/** Removes the sprite, and frees its key at once, unless it has other owners by
 *  AG_ATLAS_COUNTED_KEYS. It never pushes back.
 *  Errors:  AG_STALE_HANDLE, AG_OUT_OF_MEMORY.
 *  Outcome: AG_OK.
 *  Threads: any. */
AG_API ag_status ag_atlas_remove(ag_atlas *atlas, ag_sprite sprite, ag_serial *serial);

/** Pins or unpins the sprite. Once the outcome is in, only an update changes its texels' place.
 *  Errors:  AG_STALE_HANDLE, AG_OUT_OF_MEMORY.
 *  Outcome: AG_OK; AG_STALE_HANDLE if the add before it failed.
 *  Threads: any. */
AG_API ag_status ag_atlas_pin(ag_atlas *atlas, ag_sprite sprite, bool pinned, ag_serial *serial);

/** An add (only `desc` is set), an update (both are) or a remove (only `sprite` is). */
typedef struct ag_change {
    ag_sprite sprite; /* an add's handle is written here */
    const ag_sprite_desc *desc;
} ag_change;

/** Makes a group of changes that become visible in one commit, or fail together. The group waits
 *  for room if any of its descs does, and for the longest of their time-outs. If it fails, the
 *  sprites that it removes are back, keys and all. An add that finds its key is no part of the
 *  group, so that sprite may still be pending afterwards.
 *  Errors:  as its changes'; AG_EMPTY_PLAN, AG_DUPLICATE, AG_LIMIT.
 *  Threads: any. */
AG_API ag_status ag_atlas_apply(ag_atlas *atlas, ag_change *changes, size_t count,
                                ag_serial *serial);

/* ---- Finding and using ---- */

/** Finds the newest live sprite with this key, even a pending one, and touches it.
 *  Errors:  AG_NOT_FOUND.
 *  Threads: any. Takes no lock. */
AG_API ag_status ag_atlas_find(ag_atlas *atlas, const void *key, size_t key_size,
                               ag_sprite *sprite);

/** Marks the sprite as used: if it lives, it is safe from eviction for two ticks.
 *  Adding and updating do the same. Only the first touch of a frame writes to memory.
 *  Returns: as ag_atlas_sprite_status().
 *  Threads: any. Takes no lock. */
AG_API ag_status ag_atlas_touch(ag_atlas *atlas, ag_sprite sprite);

/** Returns: AG_OK if the newest snapshot shows the sprite; AG_PENDING until then; AG_DEVICE_LOST
 *           if it needs its pixels again; AG_STALE_HANDLE once it was removed or evicted; or why
 *           its add failed, until another sprite takes its slot.
 *  Threads: any. Takes no lock. */
AG_API ag_status ag_atlas_sprite_status(const ag_atlas *atlas, ag_sprite sprite);

/* ---- Waiting ---- */

/** Waits up to `timeout_ns` for a change's outcome, and returns it; 0 only polls. An atlas without
 *  threads steps and reclaims for as long as that gets anywhere, and never sleeps. A back end that
 *  the host drains is not drained, so on that thread, poll between frames instead.
 *  Errors:  AG_PENDING on time-out; AG_FORGOTTEN once 4096 later changes have failed;
 *           AG_BAD_ARGUMENT for a serial never given out; AG_WOULD_DEADLOCK.
 *  Threads: any. */
AG_API ag_status ag_atlas_wait(ag_atlas *atlas, ag_serial serial, uint64_t timeout_ns);

/** A change that a flush could not publish. */
typedef struct ag_miss {
    ag_serial serial;
    ag_sprite sprite; /* the first of a group */
    ag_status status; /* AG_PENDING if it may yet succeed */
    uint32_t reserved;
} ag_miss;

/** Places, uploads and publishes every earlier change, doing the work on the calling thread. It
 *  waits for uploads that workers have begun, and for no fence, move, plan, holder or grace period.
 *  The misses are the changes that are still pending, and those that failed and that no flush has
 *  named yet. `misses` may be NULL, which names them all. Otherwise `*miss_count` is its capacity
 *  on entry, and on return the number written; failures that do not fit are kept for the next.
 *  Errors:  the status of the first miss, failures before AG_PENDING; AG_WOULD_DEADLOCK in a
 *           callback.
 *  Threads: any that may drain the back end. */
AG_API ag_status ag_atlas_flush(ag_atlas *atlas, ag_miss *misses, size_t *miss_count);

/* ---- Frames and compaction ---- */

/** Ends a frame: compaction gets a fresh move budget, and every sprite's last use grows older.
 *  Threads: any. Never blocks. */
AG_API void ag_atlas_tick(ag_atlas *atlas);

/** Sets the texels that may move from one tick to the next; 0 stops compaction.
 *  A sprite larger than the budget moves alone.
 *  Threads: any. Never blocks. */
AG_API void ag_atlas_set_move_budget(ag_atlas *atlas, uint64_t texels);

/** Compacts as far as possible now, whatever the budget and without ticks. The outcome is in when
 *  no move is worth making. It waits for the space of earlier removes and, while ticks go on, of
 *  the frames in flight, but not for a snapshot that stays held. A flush does not wait for it.
 *  A host that drains the back end must go on doing so meanwhile.
 *  Errors:  AG_OUT_OF_MEMORY.
 *  Outcome: AG_OK, AG_COPY_FAILED, AG_OUT_OF_MEMORY, AG_DEVICE_LOST.
 *  Threads: any. */
AG_API ag_status ag_atlas_compact(ag_atlas *atlas, ag_serial *serial);

/** For a low-memory warning or a change of level: evicts every evictable sprite that neither this
 *  frame nor the last has used, compacts, closes the empty pages, and frees spare memory.
 *  It needs no ticks, and is otherwise like ag_atlas_compact().
 *  Errors:  AG_OUT_OF_MEMORY.
 *  Outcome: as ag_atlas_compact().
 *  Threads: any. */
AG_API ag_status ag_atlas_trim(ag_atlas *atlas, ag_serial *serial);

/* ---- Without threads ---- */

/** Does the owner's work, and drains a concurrent back end as it goes. Of upkeep, and of work that
 *  has piled up, it does one slice; if more is due at once, it calls `wake`.
 *  Errors:  AG_WOULD_DEADLOCK in a callback.
 *  Threads: any. Waits only for another thread's step. */
AG_API ag_status ag_atlas_step(ag_atlas *atlas);

/** Does the reclaimer's work: waits for the read sections that could see a replaced snapshot.
 *  The next step or flush frees what no held snapshot shows. Call it about once a frame.
 *  Errors:  AG_WOULD_DEADLOCK.
 *  Threads: any. */
AG_API ag_status ag_atlas_reclaim(ag_atlas *atlas);

/* ---- Statistics ---- */

/* ag_atlas_stats.waiting_for */
#define AG_WAITING_FOR_READERS 0x1u /* a grace period: read sections, or ag_atlas_reclaim() */
#define AG_WAITING_FOR_HOLDERS 0x2u /* the release of a replaced snapshot */
#define AG_WAITING_FOR_BACKEND 0x4u /* batches to be taken or reported */
#define AG_WAITING_FOR_ROOM 0x8u    /* a hole for a pending add or update */
#define AG_WAITING_FOR_TICK 0x10u   /* the next tick, to make that hole or for late uploads */

/** Areas are in texels of the base level: live + reserved + waiting + free = total. */
typedef struct ag_atlas_stats {
    uint32_t struct_size;
    uint32_t waiting_for; /* AG_WAITING_FOR_... */
    uint32_t pages;
    uint32_t sprites; /* visible */
    uint64_t total_area;
    uint64_t live_area;     /* shown by the newest snapshot */
    uint64_t reserved_area; /* for copies that are out */
    uint64_t waiting_area;  /* for readers and holders */
    uint64_t free_area;
    uint64_t held_snapshots;                              /* different snapshots, not holds */
    uint64_t queued_changes, queued_bytes, retired_bytes; /* see ag_atlas_desc */
    uint64_t memory_bytes; /* all that the atlas has allocated; pages are the back end's */
    /* Since the atlas was created: */
    uint64_t commits;
    uint64_t sprites_added, sprites_updated, sprites_removed, sprites_evicted;
    uint64_t sprites_refused; /* adds and updates that failed */
    uint64_t sprites_moved, texels_moved;
    /** Adds and updates that, for lack of room, were refused or still waited when their frame
     *  ended. They are counted at that tick. */
    uint64_t sprites_late;
    /** Now: how much of the cap eviction means to keep free, or on its way back. */
    uint64_t headroom_area;
} ag_atlas_stats;

/** Set `stats->struct_size` first.
 *  Errors:  AG_BAD_ARGUMENT; AG_WOULD_DEADLOCK in a callback.
 *  Threads: any. Waits for a step under way. */
AG_API ag_status ag_atlas_get_stats(ag_atlas *atlas, ag_atlas_stats *stats);

#ifdef __cplusplus
}
#endif
#endif
