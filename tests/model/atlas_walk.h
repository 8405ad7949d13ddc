/* A seeded sequence of calls on an atlas without threads, over the strict mock. Each seed has its
 * own format, levels, pages, copy mode and limits, and its own kinds of fault. After every call the
 * atlas must agree with its model; each frame's pixels are checked as it begins and as it ends. */
#ifndef AG_TESTS_MODEL_ATLAS_WALK_H
#define AG_TESTS_MODEL_ATLAS_WALK_H

#include "atlas_model.h"
#include "support/feature_table.h"
#include "walk.h"

/* What allocates, for walk_series.out_of_memory. */
enum {
    ATLAS_CREATE,
    ATLAS_ADD,
    ATLAS_UPDATE,
    ATLAS_REMOVE,
    ATLAS_APPLY,
    ATLAS_PIN,
    ATLAS_COMPACT,
    ATLAS_OWNER, /* an outcome, not a call */
    ATLAS_RECOVER,
    ATLAS_CALLS
};

enum { WALK_FRAMES = 3, WALK_KEYS = 24 };

void walk_atlas(walk_series *series);

/* The rest is shared by the walk's own files. */

typedef struct walk_frame {
    const ag_snapshot *snapshot; /* NULL if not in flight */
    mock_frame *drawing;         /* NULL once its pixels are lost */
    scene shown;
} walk_frame;

typedef struct atlas_walk {
    rng random;
    host *host; /* the walk holds its own frames, since it ends them in any order */
    walk_series *series;
    mock_gpu *mock;
    ag_atlas *atlas;
    feature_set features;
    status_set faults; /* that this walk may inject */
    uint32_t longest_side, keys, keyed_percent;
    size_t most_sprites;
    bool observer_calls;
    bool step_wanted; /* the wake hook was called, or something happened that wakes nobody */
    uint64_t queued;  /* as the statistics last said, or UINT64_MAX if that may be out of date */
    ag_serial last_serial;
    walk_frame frames[WALK_FRAMES];
    follower follower;
    atlas_model model;
} atlas_walk;

bool walk_succeeded(atlas_walk *walk, unsigned call, ag_status status, status_set refusals,
                    status_set allowed);
void walk_check_status(atlas_walk *walk, known_sprite *sprite);

/* atlas_walk_changes.c */
void walk_add(atlas_walk *walk);
void walk_update(atlas_walk *walk);
void walk_remove(atlas_walk *walk);
void walk_remove_sprite(atlas_walk *walk, known_sprite *sprite);
void walk_apply(atlas_walk *walk);
void walk_pin(atlas_walk *walk);
void walk_compact(atlas_walk *walk);
void walk_use(atlas_walk *walk);
void walk_change_from_observer(atlas_walk *walk, const ag_event *event);

/* atlas_walk_device.c */
void walk_take_batches(atlas_walk *walk);
void walk_settle_batch(atlas_walk *walk);
void walk_pass_fence(atlas_walk *walk);
void walk_flush(atlas_walk *walk);
void walk_turn_frame(atlas_walk *walk);
void walk_end_frames(atlas_walk *walk);
void walk_disturb_device(atlas_walk *walk);
void walk_recover(atlas_walk *walk);
/* Recovering hides every sprite, in a commit that has no events. */
void walk_notice_hiding(atlas_walk *walk);
void walk_check_lost(atlas_walk *walk);

#endif
