/* An RGBA8 image with tightly packed rows. */
#ifndef AG_CLI_COMMON_IMAGE_H
#define AG_CLI_COMMON_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEXEL_BYTES 4u

typedef struct image {
    uint32_t width, height;
    uint8_t *pixels;
} image;

static inline size_t image_area(const image *picture)
{
    return (size_t)picture->width * picture->height;
}

static inline uint8_t *image_texel(const image *picture, uint32_t x, uint32_t y)
{
    return picture->pixels + ((size_t)y * picture->width + x) * TEXEL_BYTES;
}

/* Owns its images' pixels. Starts zeroed. */
typedef struct image_set {
    image *items;
    size_t count, capacity;
    size_t bytes;
} image_set;

/* Transparent. Free `pixels` with free(). */
bool create_image(image *picture, uint32_t width, uint32_t height);

/* Takes the pixels, and frees them if it runs out of memory. */
bool add_image(image_set *set, image picture);
void free_images(image_set *set);

#endif
