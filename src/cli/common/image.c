#include "cli/common/image.h"

#include <stdlib.h>

bool create_image(image *picture, uint32_t width, uint32_t height)
{
    *picture = (image){width, height, calloc((size_t)width * height, TEXEL_BYTES)};
    return picture->pixels != NULL;
}

bool add_image(image_set *set, image picture)
{
    if (set->count == set->capacity) {
        size_t capacity = 2 * set->capacity + 64;
        image *items = realloc(set->items, capacity * sizeof *items);
        if (!items) {
            free(picture.pixels);
            return false;
        }
        set->items = items;
        set->capacity = capacity;
    }
    set->items[set->count++] = picture;
    set->bytes += image_area(&picture) * TEXEL_BYTES;
    return true;
}

void free_images(image_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        free(set->items[i].pixels);
    free(set->items);
    *set = (image_set){0};
}
