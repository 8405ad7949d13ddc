/* Reading the mapping of an atlas or a gate. Any thread may make these calls. */
#ifndef AG_TESTS_SUPPORT_SNAPSHOTS_H
#define AG_TESTS_SUPPORT_SNAPSHOTS_H

#include "atlasgate/snapshot.h"
#include "support/require.h"
#include "support/rng.h"

/* Visits the slots that changed after an epoch, or with 0 all that is visible:
 *     for (slot_list each = {.snapshot = snapshot}; next_slot(&each);) use(each.info); */
typedef struct slot_list {
    const ag_snapshot *snapshot;
    uint64_t since;
    size_t at_once; /* asked for in each call; 0 means all that `batch` holds */
    const ag_sprite_info *info;
    uint32_t cursor;
    size_t next, count;
    ag_sprite_info batch[16];
} slot_list;

bool next_slot(slot_list *list);

/* In the newest snapshot. */
ag_location locate(const ag_mapping *mapping, ag_sprite sprite);
bool same_place(ag_location a, ag_location b);

/* A consumer that caches UVs, and keeps a table for shaders, and is only ever told what changed.
 * All zeros to start with. */
typedef struct follower {
    /* May be NULL. Hears of each change to a sprite that stays visible. */
    void (*check_change)(const ag_sprite_info *before, const ag_sprite_info *after);
    /* Then nothing may come back once it was gone. An old snapshot can call a lost sprite gone
     * that a later one, also old, still shows. */
    bool sees_only_newest;
    uint32_t slot_count;
    rng random;
    uint64_t epoch;
    size_t changes, rows_uploaded; /* by the last catching up */
    ag_sprite_info *slots;
    ag_sprite *last_gone;          /* of each slot */
    ag_table_row *rows, *uploaded; /* as on a GPU, only dirty ranges reach the second */
} follower;

/* Requires that the list and the table both come to what the snapshot shows. It must be no older
 * than the last. */
void follower_catch_up(follower *cache, const ag_snapshot *snapshot);
void follower_release(follower *cache);

#endif
