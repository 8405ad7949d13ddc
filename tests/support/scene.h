/* What a snapshot should show, and checks of every way to read one against that. */
#ifndef AG_TESTS_SUPPORT_SCENE_H
#define AG_TESTS_SUPPORT_SCENE_H

#include "support/snapshots.h"

enum { SCENE_SPRITES = 256 };

typedef struct scene {
    size_t count;
    ag_sprite_info sprites[SCENE_SPRITES];
} scene;

uint64_t rect_area(ag_rect rect);
bool rects_equal(ag_rect a, ag_rect b);
bool rects_overlap(ag_rect a, ag_rect b);
bool rect_inside(ag_rect inner, ag_rect outer); /* an empty one is inside nothing */

/* Sets the page and UVs of a location from its `rect`. */
void locate_on_page(ag_location *location, ag_page page);
void require_same_location(const ag_location *got, const ag_location *wanted);

/* NULL if the scene does not show the sprite. */
ag_sprite_info *scene_find(scene *shown, ag_sprite sprite);
void scene_put(scene *shown, const ag_sprite_info *info);
void scene_remove(scene *shown, ag_sprite sprite);
uint64_t scene_area(const scene *shown);

/* All that ag_snapshot_changes() lists since epoch 0. */
void scene_read(scene *shown, const ag_snapshot *snapshot);
/* Single and batch lookups and the walk all give exactly `shown`. */
void require_snapshot_shows(const ag_snapshot *snapshot, scene *shown);
/* Whatever the handles are, a batch lookup answers as single ones do. */
void require_batch_agrees(const ag_snapshot *snapshot, const ag_sprite *sprites, size_t count);
void require_snapshot_pages(const ag_snapshot *snapshot, const scene *shown);

#endif
