/* The atlas as atlas.h describes it. Where a sprite lands, and when, is the atlas's choice, so the
 * model learns that from the observer's events, and refuses any event that the calls made so far
 * do not justify. It never calls the library. */
#ifndef AG_TESTS_MODEL_ATLAS_MODEL_H
#define AG_TESTS_MODEL_ATLAS_MODEL_H

#include "atlasgate/atlas.h"
#include "base/geometry.h"
#include "support/scene.h"

/* Nothing is ever forgotten, so the first bounds a whole run. */
enum { ATLAS_ITEMS = 2048, ATLAS_GROUP = 4, ATLAS_PAGES = 13 };

typedef struct known_sprite {
    ag_sprite sprite;
    unsigned key;             /* 0 is none */
    uint32_t shown_flags;     /* of the add or update that was last placed */
    unsigned owners, leaving; /* and how many of them have a remove without an outcome */
    bool evictable;
    bool pin_wanted, pinned; /* by the newest call; and for certain */
    ag_serial added, shown, newest, newest_pin;
    bool removing;         /* each owner's remove was accepted, and has not failed with its group */
    bool eviction_decided; /* its eviction has been decided, and waits for memory */
    ag_status end;         /* why it is gone; AG_OK while it lives */
    bool lost;             /* and not supplied again since a recovery */
    uint64_t touched;      /* the last frame in which it was used */
} known_sprite;

/* PART_FOUND is an add whose key was there, or a remove that cannot fail and leaves other owners:
 * neither waits for its sprite. */
typedef enum part_kind { PART_ADD, PART_UPDATE, PART_REMOVE, PART_PIN, PART_FOUND } part_kind;

/* One sprite's share of a change. */
typedef struct change_part {
    known_sprite *sprite;
    uint64_t name;
    part_kind kind;
    uint32_t width, height, flags;
    bool published, refused;
    bool others_stay; /* as a remove was accepted */
} change_part;

typedef struct known_change {
    ag_serial serial;
    size_t count; /* 0 for ag_atlas_compact() */
    change_part parts[ATLAS_GROUP];
    ag_status outcome;  /* AG_PENDING until it is in */
    uint64_t epoch;     /* in which it was published */
    ag_serial replaces; /* the earliest update that it has superseded, directly or not */
    bool delays_remove;
    bool named; /* by a flush, as having failed */
} known_change;

typedef struct atlas_model {
    ag_atlas_desc desc;           /* with every member that matters here set */
    size_t changes_at_last_fault; /* only so many had been made when a batch last failed */
    bool lacked_memory;           /* an allocation has failed in this step */
    bool may_move, device_lost, loss_announced;
    uint64_t frame, events;
    ag_atlas_stats counts;
    scene shown; /* without regions, of which events say nothing */
    size_t page_count, sprite_count, change_count;
    uint32_t last_page_id;
    ag_page pages[ATLAS_PAGES];
    known_sprite sprites[ATLAS_ITEMS];
    known_change changes[ATLAS_ITEMS];
} atlas_model;

/* A block at the smallest level, and the gutter, in base texels. Only square blocks are used. */
uint32_t model_cell(const atlas_model *model);
uint32_t model_padding(const atlas_model *model, uint32_t flags);
bool model_grows(const atlas_model *model);
/* How many pages of the cap those that are open may count as. */
uint64_t model_pages_counted(const atlas_model *model);
/* Whether a sprite of the change is larger than a page. */
bool model_needs_own_page(const atlas_model *model, const known_change *change);
bool model_too_large(const atlas_model *model, const ag_sprite_desc *desc);

/* Whether it has more area than so many pages. */
bool model_exceeds(const atlas_model *model, const known_change *change, uint64_t pages);
bool model_exceeds_cap(const atlas_model *model, const known_change *change);

/* Whether calls may still name it. */
bool sprite_is_usable(const known_sprite *sprite);
known_sprite *model_known_sprite(atlas_model *model, ag_sprite handle);
known_sprite *model_sprite_with_key(atlas_model *model, unsigned key);
status_set model_sprite_status(atlas_model *model, const known_sprite *sprite);
/* Whether any of its parts has any of them. */
bool change_has_flag(const known_change *change, uint32_t flags);
bool change_waits_for_room(const known_change *change);
/* Whether it is evictable, and neither this frame nor the last has used it. */
bool sprite_is_idle(const atlas_model *model, const known_sprite *sprite);
/* Whether the change would surely fit, beside the sprites that it names, if all others were gone.
 */
bool model_fits_alone(atlas_model *model, const known_change *change);
/* Whether evicting one sprite, or all, would surely make room for a lone add or update. */
bool model_eviction_would_help(atlas_model *model, const known_change *change);
/* Adds and updates without an outcome. */
size_t model_unfinished(const atlas_model *model);

/* These follow a call that succeeded. */
known_sprite *model_new_sprite(atlas_model *model, ag_sprite sprite, unsigned key, uint32_t flags);
void model_accept(atlas_model *model, ag_serial serial, const change_part *parts, size_t count);
void model_hide_lost(atlas_model *model);

/* `epoch` is that of the newest snapshot as the event is heard. */
void model_hear(atlas_model *model, const ag_event *event, uint64_t epoch);

/* `misses` may be NULL, as in the call. */
void model_check_flush(atlas_model *model, ag_serial last, ag_status status, const ag_miss *misses,
                       size_t count, size_t capacity);
/* Learns the regions of the newest snapshot from `listed`, and requires them to be sound. */
void model_check_regions(atlas_model *model, scene *listed);
void model_check_atlas_stats(const atlas_model *model, const ag_atlas_stats *stats);

#endif
