/* Reading: where is a sprite? The same for an atlas and for a gate.
 *
 * A snapshot is one immutable mapping from sprites to pages and rectangles. The pixels it shows
 * stay in place for as long as it may be used. There are two ways to get one:
 *  - a read section, for short work that ends on the CPU;
 *  - a hold, for a frame: it belongs to no thread, and lasts until the frame's fence has passed.
 *
 * After a thread's first section or hold, nothing here locks, allocates or calls the system. */
#ifndef ATLASGATE_SNAPSHOT_H
#define ATLASGATE_SNAPSHOT_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Where snapshots come from: ag_atlas_mapping() or ag_gate_mapping(). */
typedef struct ag_mapping ag_mapping;
typedef struct ag_snapshot ag_snapshot;

/* ag_location.flags: exactly one of the first three, and perhaps the fourth. */
#define AG_LOCATION_VISIBLE 0x1u
#define AG_LOCATION_PENDING 0x2u /* the sprite lives, but is newer than the snapshot */
#define AG_LOCATION_GONE 0x4u
/** The image is turned 90 degrees clockwise: its texel (x, y) is at (rect.width - 1 - y, x) in
 *  `rect`, so its point (s, t) is at u = mix(u1, u0, t), v = mix(v0, v1, s). */
#define AG_LOCATION_ROTATED 0x8u

/** Where a sprite is. All but `flags` is zero unless it is visible.
 *  A sprite without area is visible with `page_id` 0 and all UVs zero: skip its draw. */
typedef struct ag_location {
    float u0, v0, u1, v1; /* the edges of `rect`, as fractions of the page */
    ag_rect rect;         /* without its gutter */
    uint64_t user_data;
    uint32_t page_id;
    uint16_t page_index;
    uint8_t levels;
    uint8_t flags;
} ag_location;

/** Begins a read section, and returns the newest snapshot, valid until ag_read_end().
 *  Sections nest. While one lasts no memory of any atlas is reclaimed, so keep it short.
 *  Threads: any, without registration. A fiber must not yield inside a section. */
AG_API const ag_snapshot *ag_read_begin(const ag_mapping *mapping);

/** Ends the section that returned `snapshot`. Outside a section it is logged and ignored.
 *  Threads: the one that began it. */
AG_API void ag_read_end(const ag_snapshot *snapshot);

/** Holds the newest snapshot until ag_snapshot_release(). However long that takes, it keeps only
 *  what it shows from being reused. Never fails.
 *  Threads: any. */
AG_API const ag_snapshot *ag_snapshot_acquire(const ag_mapping *mapping);

/** Ends one hold; never call it for the snapshot of a read section. NULL is ignored.
 *  One release too many is logged and ignored, where that can be told.
 *  It wakes nobody: what it kept comes free at the owner's next step or ag_gate_take_freed(). An
 *  atlas's threads look for themselves while anything waits for room.
 *  Threads: any, once every user of the hold is done. */
AG_API void ag_snapshot_release(const ag_snapshot *snapshot);

/** The snapshot's number: 0 for the empty first one, and one more with each commit.
 *  Threads: any. */
AG_API uint64_t ag_snapshot_epoch(const ag_snapshot *snapshot);

/** Fills `location`, whatever the status.
 *  Errors:  AG_PENDING if the sprite is newer than the snapshot; AG_STALE_HANDLE if it is gone.
 *  Threads: any. */
AG_API ag_status ag_snapshot_lookup(const ag_snapshot *snapshot, ag_sprite sprite,
                                    ag_location *location);

/** Fills `locations[0..count)`, prefetching as it goes, and returns how many are visible.
 *  Threads: any. */
AG_API size_t ag_snapshot_lookup_batch(const ag_snapshot *snapshot, const ag_sprite *sprites,
                                       size_t count, ag_location *locations);

/** What a snapshot has in one slot. */
typedef struct ag_sprite_info {
    ag_sprite sprite;
    ag_location location;
    ag_rect region; /* all that it takes on its page: `location.rect`, gutter and alignment */
} ag_sprite_info;

/** Lists the slots that changed after epoch `since`, in time proportional to the change.
 *  With `since` 0 that is every visible sprite. An entry replaces all that the caller knew of its
 *  slot: an earlier sprite of that slot is gone, even if its removal is not listed.
 *  A slot that has not changed for 2^32 commits may be listed once more. If `since` is many ticks
 *  old, so may empty slots, with a handle that names the slot but no sprite.
 *  Start with `*cursor` 0, and call again until it returns 0; each call writes up to `capacity`.
 *  Threads: any. */
AG_API size_t ag_snapshot_changes(const ag_snapshot *snapshot, uint64_t since, uint32_t *cursor,
                                  ag_sprite_info *changes, size_t capacity);

/** Writes up to `capacity` of the pages on which the snapshot shows a sprite, by index, and
 *  returns how many there are, which may exceed `capacity`. It visits every sprite: it is for
 *  tools, not for each frame.
 *  Threads: any. */
AG_API size_t ag_snapshot_pages(const ag_snapshot *snapshot, ag_page *pages, size_t capacity);

/** One row of the table for shaders, laid out as the std140 or std430 struct
 *  `{ uvec2 sprite; uint page_index; uint flags; vec4 uv; }`. A shader reads row
 *  `handle.x & 0xffffff`, and draws nothing if that is past the end, if `sprite != handle`, or if
 *  `flags` is 0, as it is in an empty row, which would match the handle 0.
 *  Without storage buffers, upload the same bytes as an RGBA32UI texture: row n is texels 2n and
 *  2n + 1, and the second holds the bits of `uv`. */
typedef struct ag_table_row {
    uint32_t sprite_low, sprite_high; /* the halves of ag_sprite.bits; 0 if none is visible */
    uint32_t page_index;
    uint32_t flags; /* as in ag_location */
    float u0, v0, u1, v1;
} ag_table_row;

/** Rows [first, first + count) of a table. */
typedef struct ag_row_range {
    uint32_t first, count;
} ag_row_range;

/** How many rows a table of this snapshot needs. Later snapshots never need fewer.
 *  Threads: any. */
AG_API uint32_t ag_snapshot_table_rows(const ag_snapshot *snapshot);

/** Brings `rows` from epoch `*epoch` up to the snapshot, and sets `*epoch`. A new table is all
 *  zeros at epoch 0, and rows added to an old one are zeros. Keep one table per frame in flight.
 *  `dirty` may be NULL. Otherwise `*dirty_count` is its capacity (at least 1) on entry, and on
 *  return the number of ascending ranges that cover every row written.
 *  Errors:  AG_BAD_ARGUMENT if `row_count` is too small or `*epoch` is newer than the snapshot.
 *  Threads: any; one at a time for one table. */
AG_API ag_status ag_snapshot_update_table(const ag_snapshot *snapshot, ag_table_row *rows,
                                          uint32_t row_count, uint64_t *epoch, ag_row_range *dirty,
                                          size_t *dirty_count);

#ifdef __cplusplus
}
#endif
#endif
