/* What must be true of any snapshot. A check that fails ends the run. */
#ifndef STRESS_CHECKS_H
#define STRESS_CHECKS_H

#include "common/subject.h"

/* Visits the slots that changed after an epoch:
 *     for (walk slots = {.snapshot = snapshot}; walk_on(&slots);) use(slots.info); */
typedef struct walk {
    const ag_snapshot *snapshot;
    uint64_t since;
    const ag_sprite_info *info;
    uint32_t cursor;
    size_t next, count;
    ag_sprite_info batch[16];
} walk;

bool walk_on(walk *slots);

/* A mapping's digest is the sum of its sprites'. */
uint64_t digest_sprite(ag_sprite sprite, const ag_location *location);

/* Checks that no group is half visible, that lookups agree with the list, and that a handle shows
 * its own family. Returns the snapshot's digest. */
uint64_t check_mapping(subject *target, const ag_snapshot *snapshot);
/* Checks the texels and UVs of about one sprite in `sparseness`. */
void check_pixels(subject *target, const ag_snapshot *snapshot, uint32_t sparseness);

/* A consumer of cached UVs, who learns only of changes. All zeros to start with. */
typedef struct follower {
    uint64_t epoch;
    uint32_t slot_count, row_count;
    struct followed_slot *slots;
    ag_table_row *rows, *uploaded_rows; /* the second is written only where ranges say so */
} follower;

/* Catches up with a snapshot that is no older than the last. Checks that this gives the snapshot's
 * `digest`, that no sprite went back to older pixels, and that none came back from the dead. */
void follower_catch_up(follower *cache, subject *target, const ag_snapshot *snapshot,
                       uint64_t digest);
void follower_release(follower *cache);

#endif
