#include "cli/cast.h"

#include <stdlib.h>

#define FRAMES_PER_UPDATE 400u /* of one actor, on average */

bool shuffle_deck(cast *self, failure *why)
{
    uint32_t count = (uint32_t)self->scene->images->count;
    self->deck = calloc(count, sizeof *self->deck);
    if (!self->deck)
        return FAIL(why, "out of memory");
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = roll(&self->luck, i + 1);
        self->deck[i] = self->deck[other];
        self->deck[other] = i;
    }
    return true;
}

void free_deck(cast *self)
{
    free(self->deck);
}

static void set_area(cast *self, uint32_t who, uint64_t area)
{
    self->area += area - self->actors[who].area;
    self->actors[who].area = area;
}

/* A handle is stale if its add found no room, and that only leaves the actor undrawn. */
static bool accepted(ag_status status, failure *why)
{
    return status == AG_OK || status == AG_STALE_HANDLE ||
           FAIL(why, "cannot change the atlas: %s", ag_status_text(status));
}

/* Adds the actor's sprite, or updates it, with the next image of the deck. */
static bool deal_image(cast *self, uint32_t who, failure *why)
{
    const image_set *images = self->scene->images;
    uint32_t index = self->deck[self->dealt++ % images->count];
    const image *picture = &images->items[index];
    ag_sprite_desc desc = {.struct_size = sizeof desc,
                           .flags = AG_SPRITE_BORROW_PIXELS,
                           .width = picture->width,
                           .height = picture->height,
                           .pixels = picture->pixels,
                           .user_data = casting(who, index),
                           .timeout_ns = AG_FOREVER};
    ag_sprite sprite = sprite_of(self->scene, who);
    ag_status status = self->actors[who].area ? ag_atlas_update(self->atlas, sprite, &desc, NULL)
                                              : ag_atlas_add(self->atlas, &desc, &sprite, NULL);
    atomic_store_explicit(&self->scene->sprites[who], sprite.bits, memory_order_relaxed);
    set_area(self, who, (uint64_t)(desc.width + 2 * DEMO_GUTTER) * (desc.height + 2 * DEMO_GUTTER));
    return accepted(status, why);
}

/* The handle stays on the stage, so that frames in flight go on drawing the sprite. */
static bool dismiss(cast *self, uint32_t who, failure *why)
{
    set_area(self, who, 0);
    return accepted(ag_atlas_remove(self->atlas, sprite_of(self->scene, who), NULL), why);
}

bool enter_actors(cast *self, uint64_t frame, uint64_t area, uint32_t most, failure *why)
{
    for (uint32_t who = 0; who < MOST_ACTORS && most > 0 && self->area < area; who++) {
        if (self->actors[who].area)
            continue;
        /* Most are gone in a moment, and the few that linger keep their pages from closing. */
        bool lingers = roll(&self->luck, 8) == 0;
        self->actors[who].last_frame = frame + 5 + roll(&self->luck, lingers ? 150 : 25);
        if (!deal_image(self, who, why))
            return false;
        most--;
    }
    return true;
}

bool age_actors(cast *self, uint64_t frame, failure *why)
{
    for (uint32_t who = 0; who < MOST_ACTORS; who++) {
        if (!self->actors[who].area)
            continue;
        bool ok = frame > self->actors[who].last_frame
                      ? dismiss(self, who, why)
                      : roll(&self->luck, FRAMES_PER_UPDATE) != 0 || deal_image(self, who, why);
        if (!ok)
            return false;
    }
    return true;
}

bool rout_actors(cast *self, uint64_t area, failure *why)
{
    while (self->area > area) {
        uint32_t who = roll(&self->luck, MOST_ACTORS);
        if (self->actors[who].area == self->area)
            break;
        if (self->actors[who].area && !dismiss(self, who, why))
            return false;
    }
    return true;
}
