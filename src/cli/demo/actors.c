#include "cli/demo/actors.h"

#include <math.h>
#include <stdlib.h>

#define FRAMES_PER_UPDATE 400u /* of one actor, on average */
#define WAVE_FRAMES 100
#define WAVE_LOW_PAGES 1.0
#define WAVE_HIGH_PAGES 5.0

bool shuffle_images(actor_set *self, failure *why)
{
    uint32_t count = (uint32_t)self->scene->images->count;
    self->image_order = calloc(count, sizeof *self->image_order);
    if (!self->image_order)
        return FAIL(why, "out of memory");
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = random_below(&self->random, i + 1);
        self->image_order[i] = self->image_order[other];
        self->image_order[other] = i;
    }
    return true;
}

void free_actors(actor_set *self)
{
    free(self->image_order);
}

static void set_area(actor_set *self, uint32_t index, uint64_t area)
{
    self->area += area - self->actors[index].area;
    self->actors[index].area = area;
}

/* A handle is stale if its add found no room, and that only leaves the actor undrawn. */
static bool accepted(ag_status status, failure *why)
{
    return status == AG_OK || status == AG_STALE_HANDLE ||
           FAIL(why, "cannot change the atlas: %s", ag_status_text(status));
}

/* Adds the actor's sprite, or updates it, with the next image in the order. */
static bool show_next_image(actor_set *self, uint32_t index, failure *why)
{
    const image_set *images = self->scene->images;
    uint32_t image_index = self->image_order[self->images_used++ % images->count];
    const image *picture = &images->items[image_index];
    ag_sprite_desc desc = {.struct_size = sizeof desc,
                           .flags = AG_SPRITE_BORROW_PIXELS,
                           .width = picture->width,
                           .height = picture->height,
                           .pixels = picture->pixels,
                           .user_data = sprite_tag(index, image_index),
                           .timeout_ns = AG_FOREVER};
    ag_sprite sprite = sprite_of(self->scene, index);
    ag_status status = self->actors[index].area ? ag_atlas_update(self->atlas, sprite, &desc, NULL)
                                                : ag_atlas_add(self->atlas, &desc, &sprite, NULL);
    atomic_store_explicit(&self->scene->sprites[index], sprite.bits, memory_order_relaxed);
    set_area(self, index,
             (uint64_t)(desc.width + 2 * DEMO_GUTTER) * (desc.height + 2 * DEMO_GUTTER));
    return accepted(status, why);
}

/* The handle stays in the scene, so that frames in flight go on drawing the sprite. */
static bool remove_actor(actor_set *self, uint32_t index, failure *why)
{
    set_area(self, index, 0);
    return accepted(ag_atlas_remove(self->atlas, sprite_of(self->scene, index), NULL), why);
}

bool add_actors(actor_set *self, uint64_t frame, uint64_t area, uint32_t most, failure *why)
{
    for (uint32_t index = 0; index < MOST_ACTORS && most > 0 && self->area < area; index++) {
        if (self->actors[index].area)
            continue;
        /* Most are gone in a moment, and the few that linger keep their pages from closing. */
        bool is_long_lived = random_below(&self->random, 8) == 0;
        self->actors[index].last_frame =
            frame + 5 + random_below(&self->random, is_long_lived ? 150 : 25);
        if (!show_next_image(self, index, why))
            return false;
        most--;
    }
    return true;
}

static bool age_actors(actor_set *self, uint64_t frame, failure *why)
{
    for (uint32_t index = 0; index < MOST_ACTORS; index++) {
        if (!self->actors[index].area)
            continue;
        bool ok = frame > self->actors[index].last_frame
                      ? remove_actor(self, index, why)
                      : random_below(&self->random, FRAMES_PER_UPDATE) != 0 ||
                            show_next_image(self, index, why);
        if (!ok)
            return false;
    }
    return true;
}

bool advance_waves(actor_set *self, uint64_t frame, failure *why)
{
    double swell = 0.5 - 0.5 * cos(2 * M_PI * (double)frame / WAVE_FRAMES);
    double pages = WAVE_LOW_PAGES + swell * (WAVE_HIGH_PAGES - WAVE_LOW_PAGES);
    uint64_t area = (uint64_t)(pages * self->scene->page_side * self->scene->page_side);
    return age_actors(self, frame, why) && add_actors(self, frame, area, MOST_ACTORS / 16, why);
}

bool remove_random_actors(actor_set *self, uint64_t area, failure *why)
{
    while (self->area > area) {
        uint32_t index = random_below(&self->random, MOST_ACTORS);
        if (self->actors[index].area == self->area)
            break;
        if (self->actors[index].area && !remove_actor(self, index, why))
            return false;
    }
    return true;
}
