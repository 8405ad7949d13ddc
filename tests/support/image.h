/* Sprite images whose every byte is a function of identity, version, level and position, so that a
 * reader can check a sprite from its location alone. Any thread may make these calls. */
#ifndef AG_TESTS_SUPPORT_IMAGE_H
#define AG_TESTS_SUPPORT_IMAGE_H

#include "atlasgate/atlas.h"
#include "support/page_view.h"
#include "support/rng.h"

/* Names an image, and travels with its sprite as the user data. */
static inline uint64_t image_name(uint32_t identity, uint32_t version)
{
    return (uint64_t)identity << 32 | version;
}

static inline uint32_t image_identity(uint64_t name)
{
    return (uint32_t)(name >> 32);
}

static inline uint32_t image_version(uint64_t name)
{
    return (uint32_t)name;
}

/* The name of an image that is given as these AG_SPRITE_ flags say, to an atlas with those flags,
 * and is checked for what they should make of it. */
uint64_t image_name_with_flags(uint32_t identity, uint32_t flags, uint32_t atlas_flags);

/* A desc with size, pixels, every mip and `user_data` = `name`; set its flags and key as you like.
 * It aborts if there is no memory. Free it with image_free(), which suits `desc->release` too. */
ag_sprite_desc *image_create(ag_format format, uint32_t levels, uint32_t width, uint32_t height,
                             uint64_t name);
void image_free(void *desc);

/* These three take such a desc, or a copy of one. The first gives a stride that is not 0. */
ag_mip image_level(const ag_sprite_desc *desc, uint32_t level);
/* As the CPU back end and the mock know textures. */
void image_use_as_texture(ag_sprite_desc *desc);
/* Makes it a patch of just that rectangle. */
void image_use_as_patch(ag_sprite_desc *desc, ag_format format, uint32_t levels, ag_rect rect);
/* A rectangle at which the sprite of any desc may be patched. */
ag_rect image_random_patch(rng *random, ag_format format, uint32_t levels,
                           const ag_sprite_desc *desc);

/* Writes one level of an image of `width` by `height`, for tests that keep their own pages. */
void image_write(ag_format format, uint32_t level, uint32_t width, uint32_t height, uint64_t name,
                 void *pixels, size_t stride);

/* Counts the blocks of a visible sprite, at all its levels, that differ from the image named by
 * `location->user_data`. It follows rotation. On a page that is missing, all are wrong. */
size_t image_count_wrong(const page_view *page, const ag_location *location);

/* The same for the whole region, whose gutter must repeat the image's edge, or wrap. */
size_t image_count_wrong_in_region(const page_view *page, const ag_sprite_info *info);

#endif
