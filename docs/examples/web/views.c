#include "views.h"

#include "cli/demo/artwork.h"
#include "painter.h"

#include <math.h>

#define FIELD_SIDE 1100.0f /* texels */
#define FADE_FRAMES 12.0f
#define HIGHLIGHT_FRAMES 30.0f

enum { FILES = 11, RANKS = 5, POSTS = 2 * FILES * RANKS };

/* A portrait takes the free post that is nearest the front, and keeps it while it lives. */
static uint32_t post_of(const game *self, ag_sprite sprite)
{
    static ag_sprite holders[POSTS];
    ag_location unused;
    for (uint32_t post = 0; post < POSTS; post++)
        if (holders[post].bits == sprite.bits)
            return post;
    uint32_t post = 0;
    while (post < POSTS - 1 && ag_snapshot_lookup(self->snapshot, holders[post], &unused) == AG_OK)
        post++;
    holders[post] = sprite;
    return post;
}

/* An actor has no place in the demo, so this makes one up from its handle and its age. */
static pose place(const game *self, const ag_sprite_info *sprite, artwork_kind kind)
{
    uint32_t index = actor_of(&sprite->location);
    uint64_t born = self->histories[index].placed;
    uint64_t end = (self->actors.actors[index].last_frame + 1) * FRAMES_PER_TURN + 1;
    float age = (float)(self->frame - born), left = fmaxf(0, (float)end - (float)self->frame);
    float life = age / fmaxf(1, age + left),
          presence = fminf(1, fminf(age + 1, left) / FADE_FRAMES);

    uint64_t seed = sprite->sprite.bits * UINT64_C(0x9e3779b97f4a7c15);
    random_source random = {seed ^ seed >> 32};
    float side = random_below(&random, 2) ? 1 : -1, depth = random_between(&random, 0, 1);
    float y = random_between(&random, 0.07f, 0.93f), spin = random_between(&random, -1, 1);
    pose at = {.x = 0.5f, .y = y, .scale = 1 / FIELD_SIDE, .opacity = presence};
    switch (kind) {
    case ART_PORTRAIT: { /* falls in */
        uint32_t post = post_of(self, sprite->sprite), rank = post / (2 * FILES);
        int file = (int)(post / 2 % FILES), from_middle = (file + 1) / 2 * (file % 2 ? 1 : -1);
        at.x += (post % 2 ? 1.0f : -1.0f) * (0.2f + 0.064f * (float)rank + 0.02f * (1 - presence));
        at.y = 0.48f + 0.082f * ((float)from_middle + (rank % 2 ? 0.5f : 0)) -
               0.005f * fabsf(sinf(age / 9));
        at.scale = (0.05f + 0.008f * depth) / (float)sprite->location.rect.width;
        break;
    }
    case ART_ICON: /* is thrown from one army toward the other */
        at.x += side * (0.19f - (0.1f + 0.25f * depth) * life);
        at.y += 0.2f * (0.5f - y) * life - 0.16f * life * (1 - life);
        at.angle = spin * age / 30;
        at.scale *= 0.7f * presence;
        break;
    case ART_BURST:
        at.x += side * 0.08f * depth;
        at.angle = spin * age / 40;
        at.scale *= 0.6f + 0.7f * sqrtf(life);
        break;
    case ART_SPLAT: /* stains the ground */
        at.x += side * 0.46f * depth;
        at.scale *= 1.5f;
        at.opacity *= 0.16f;
        break;
    case ART_SLASH:
        at.x += side * (0.1f * depth - 0.06f * life);
        at.angle = spin;
        break;
    }
    return at;
}

void pose_field(const game *self)
{
    static const artwork_kind layers[] = {ART_SPLAT, ART_ICON, ART_PORTRAIT, ART_SLASH, ART_BURST};
    for (size_t layer = 0; layer < sizeof layers / sizeof *layers; layer++)
        for (const ag_sprite_info *each = self->sprites; each < self->sprites + self->sprite_count;
             each++)
            if (kind_of_artwork(image_index_of(&each->location)) == layers[layer])
                painter_add(&each->location, place(self, each, layers[layer]));
}

void pose_page(const game *self, uint32_t page_index, bool highlights_moves)
{
    for (size_t i = 0; i < self->sprite_count; i++) {
        const ag_location *at = &self->sprites[i].location;
        if (at->page_index != page_index)
            continue;
        pose where = {.x = (at->u0 + at->u1) / 2,
                      .y = (at->v0 + at->v1) / 2,
                      .scale = 1.0f / PAGE_SIDE,
                      .opacity = 1};
        uint64_t moved = self->histories[actor_of(at)].moved;
        if (moved && highlights_moves)
            where.highlight = fmaxf(0, 1 - (float)(self->frame - moved) / HIGHLIGHT_FRAMES);
        painter_add(at, where);
    }
}
