/* Where on a page a patch's pixels go. A patch is an upload like any other, of which only those
 * parts are written that lie inside the sprite or in the sprite's own gutter. */
#ifndef AG_PIXELS_PATCH_H
#define AG_PIXELS_PATCH_H

#include "pixels/pixels.h"

/* It lies in an upload's storage, ahead of the levels. */
typedef struct ag_patch {
    uint32_t x, y;
    bool has_given_mips;
    uint32_t followers; /* later patches of the sprite that share its new region */
} ag_patch;

/* The sprite that is patched. */
typedef struct ag_patch_target {
    uint32_t width, height; /* of its image, unturned */
    ag_gutter gutter;
    bool rotated;
} ag_patch_target;

/* A gutter that wraps repeats a patch beyond each side and corner. */
enum { AG_MOST_PATCH_OPS = 9 };

void ag_patch_init(ag_upload *upload, void *storage, const ag_pixel_rules *rules,
                   const ag_sprite_desc *desc);
/* NULL if the patch can be applied, or else why not. */
const char *ag_patch_problem(const ag_upload *upload, ag_patch_target target);
/* Writes the uploads that apply it to the sprite in `region`, and returns how many. */
size_t ag_patch_ops(ag_upload *upload, ag_patch_target target, ag_page page, ag_rect region,
                    ag_op ops[static AG_MOST_PATCH_OPS]);

static inline ag_patch *ag_patch_of(const ag_upload *upload)
{
    return (ag_patch *)upload->levels - 1;
}

#endif
