#include "battle.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { LOADERS = 2, SMALLEST = 12, LARGEST = 56, WAVE_FRAMES = 240, VISITS_PER_FRAME = 4 };

typedef struct loader {
    battle *fight;
    pthread_t thread;
    sem_t frames;
    unsigned seed, army;
} loader;

struct battle {
    ag_atlas *atlas;
    uint32_t frame;
    atomic_bool is_over;
    atomic_uint_least64_t fighters[FIGHTERS]; /* ag_sprite.bits; each loader has an army of them */
    loader loaders[LOADERS];
};

static uint32_t below(loader *self, uint32_t bound)
{
    return (uint32_t)rand_r(&self->seed) % bound;
}

/* A shield in the army's colours, with a light rim and a few stripes. */
static void paint(loader *self, uint32_t width, uint32_t height, uint8_t *pixel)
{
    float tint = (float)below(self, 100) / 100, stripes = (float)(2 + below(self, 5));
    float warm[] = {1, 0.25f + 0.5f * tint, 0.2f}, cold[] = {0.2f, 0.4f + 0.5f * tint, 1};
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++, pixel += 4) {
            float s = (float)(2 * x + 1) / (float)width - 1;
            float t = (float)(2 * y + 1) / (float)height - 1;
            float edge = t < 0 ? fmaxf(fabsf(s), -t) : hypotf(s, t);
            float shade = sinf(stripes * (t + fabsf(s)) * 2) > 0 ? 230 : 150;
            for (int channel = 0; channel < 3; channel++)
                pixel[channel] =
                    (uint8_t)(edge > 0.86f ? 235 : shade * (self->army ? cold : warm)[channel]);
            pixel[3] = edge < 1 ? 255 : 0;
        }
}

static ag_sprite recruit(loader *self)
{
    uint8_t pixels[LARGEST * LARGEST * 4];
    uint32_t width = SMALLEST + below(self, 1 + below(self, LARGEST - SMALLEST));
    ag_sprite_desc desc = {
        .struct_size = sizeof desc,
        .width = width,
        .height = width + below(self, (LARGEST - width) / 3 + 1),
        .pixels = pixels,
    };
    paint(self, desc.width, desc.height, pixels);
    ag_sprite sprite;
    TRY(ag_atlas_add(self->fight->atlas, &desc, &sprite, NULL));
    return sprite;
}

static void *load(void *argument)
{
    loader *self = argument;
    battle *fight = self->fight;
    for (uint32_t frame = 0; sem_wait(&self->frames) == 0 && !fight->is_over; frame++) {
        uint32_t percent_alive = frame % WAVE_FRAMES < WAVE_FRAMES / 2 ? 95 : 20;
        for (int visit = 0; visit < VISITS_PER_FRAME; visit++) {
            uint32_t place = below(self, FIGHTERS / LOADERS) * LOADERS + self->army;
            ag_sprite next = below(self, 100) < percent_alive ? recruit(self) : (ag_sprite){0};
            ag_sprite fallen = {atomic_exchange(&fight->fighters[place], next.bits)};
            if (fallen.bits) /* it is stale if its add found no room */
                (void)ag_atlas_remove(fight->atlas, fallen, NULL);
        }
    }
    return NULL;
}

battle *battle_start(ag_atlas *atlas)
{
    battle *fight = calloc(1, sizeof *fight);
    EXPECT(fight != NULL);
    fight->atlas = atlas;
    for (unsigned army = 0; army < LOADERS; army++) {
        loader *self = &fight->loaders[army];
        *self = (loader){.fight = fight, .seed = army + 1, .army = army};
        EXPECT(sem_init(&self->frames, 0, 0) == 0);
        EXPECT(pthread_create(&self->thread, NULL, load, self) == 0);
    }
    return fight;
}

void battle_advance(battle *fight)
{
    fight->frame++;
    for (int i = 0; i < LOADERS; i++)
        sem_post(&fight->loaders[i].frames);
}

void battle_stop(battle *fight)
{
    fight->is_over = true;
    battle_advance(fight);
    for (int i = 0; i < LOADERS; i++) {
        pthread_join(fight->loaders[i].thread, NULL);
        sem_destroy(&fight->loaders[i].frames);
    }
}

void battle_free(battle *fight)
{
    free(fight);
}

uint32_t battle_quads(const battle *fight, const ag_snapshot *snapshot, float side,
                      quad quads[FIGHTERS])
{
    uint32_t count = 0;
    for (int place = 0; place < FIGHTERS; place++) {
        ag_sprite sprite = {fight->fighters[place]};
        ag_location at;
        if (ag_snapshot_lookup(snapshot, sprite, &at) != AG_OK)
            continue;
        int rank = place / 32, file = place % 32 / LOADERS;
        float sway = (float)place * 2.4f + (float)fight->frame / 40;
        float x =
            (0.1f + 0.11f * (float)rank + 0.04f * sinf(sway)) * (place % LOADERS ? 1.f : -1.f);
        float y = 0.118f * ((float)file - 7.5f) + 0.03f * cosf(sway);
        float across = (float)at.rect.width / side, down = (float)at.rect.height / side;
        quads[count++] = (quad){sprite, x - across, y - down, x + across, y + down};
    }
    return count;
}
