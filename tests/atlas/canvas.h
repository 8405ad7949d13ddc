/* A sprite that is patched, and the whole image that it should then have. Its region is compared
 * with what an upload of that image would write, gutter and mips included. */
#ifndef AG_TESTS_ATLAS_CANVAS_H
#define AG_TESTS_ATLAS_CANVAS_H

#include "support/host.h"

typedef struct canvas {
    host *host; /* with `own_pixels` */
    ag_sprite sprite;
    ag_sprite_desc *image;
} canvas;

/* Adds it. Its mips are generated unless they are `given`. */
canvas canvas_add(host *h, uint32_t width, uint32_t height, uint32_t flags, bool given);
/* Patches the sprite with new pixels, and the image too if the call succeeds. */
ag_status canvas_patch(canvas *c, ag_rect rect);
/* A rectangle that may be patched. */
ag_rect canvas_random_rect(const canvas *c);
/* NULL is the newest snapshot. */
bool canvas_is_shown(const canvas *c, const ag_snapshot *snapshot);
void canvas_free(canvas *c);

#endif
