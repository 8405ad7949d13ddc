/* A text viewer whose glyph cache is always at its cap, and which renders no frame unless the text
 * has changed or a glyph is missing from it. */
#include "example.h"

#include <semaphore.h>
#include <string.h>
#include <time.h>

enum { LARGEST_GLYPH = 14, GLYPHS_ON_SCREEN = 40, SCREENS = 50 };

typedef struct viewer {
    ag_cpu *cpu;
    ag_atlas *atlas;
    sem_t woken; /* stands for the window system's event queue */
    unsigned frames;
} viewer;

static void wake(void *user)
{
    sem_post(&((viewer *)user)->woken);
}

static uint8_t shade_of(uint32_t code)
{
    return (uint8_t)(1 + code % 255);
}

/* Finding a glyph also marks it as used, which keeps it from being evicted in this frame. */
static ag_sprite glyph_for(viewer *v, uint32_t code)
{
    ag_sprite glyph;
    if (ag_atlas_find(v->atlas, &code, sizeof code, &glyph) == AG_OK)
        return glyph;

    uint8_t coverage[LARGEST_GLYPH * LARGEST_GLYPH];
    memset(coverage, shade_of(code), sizeof coverage); /* stands for the rasterizer */
    ag_sprite_desc desc = {
        .struct_size = sizeof desc,
        .flags = AG_SPRITE_EVICTABLE | AG_SPRITE_WAIT_FOR_ROOM | AG_SPRITE_CLEAR_GUTTER,
        .width = LARGEST_GLYPH - code % 5,
        .height = LARGEST_GLYPH - code % 3,
        .pixels = coverage,
        .key = &code,
        .key_size = sizeof code,
    };
    TRY(ag_atlas_add(v->atlas, &desc, &glyph, NULL));
    return glyph;
}

/* Returns false if a glyph was left out because there was no room for it yet. */
static bool render(viewer *v, uint32_t first_code)
{
    ag_sprite glyphs[GLYPHS_ON_SCREEN];
    for (uint32_t i = 0; i < GLYPHS_ON_SCREEN; i++)
        glyphs[i] = glyph_for(v, first_code + i);
    ag_status flushed = ag_atlas_flush(v->atlas, NULL, NULL);
    EXPECT(flushed == AG_OK || flushed == AG_PENDING);

    const ag_snapshot *frame = ag_snapshot_acquire(ag_atlas_mapping(v->atlas));
    ag_location at[GLYPHS_ON_SCREEN];
    size_t visible = ag_snapshot_lookup_batch(frame, glyphs, GLYPHS_ON_SCREEN, at);
    for (uint32_t i = 0; i < GLYPHS_ON_SCREEN; i++) {
        if (!(at[i].flags & AG_LOCATION_VISIBLE))
            continue;
        size_t stride;
        const void *page = ag_cpu_page_pixels(v->cpu, at[i].page_index, 0, &stride);
        EXPECT(is_filled(page, stride, at[i].rect, shade_of(first_code + i)));
    }
    /* No next frame will do it, so release before going idle: on a GPU, wait for the fence. */
    ag_snapshot_release(frame);
    ag_atlas_tick(v->atlas);
    v->frames++;
    return visible == GLYPHS_ON_SCREEN;
}

/* Making room takes ticks, so frames go on for as long as a glyph is missing, and no longer. */
static void show(viewer *v, uint32_t first_code)
{
    const struct timespec refresh = {.tv_nsec = 1000000}; /* stands for the wait for vsync */
    while (!render(v, first_code))
        nanosleep(&refresh, NULL);
}

/* Between keystrokes a wake needs no frame, only a flush, which drains a GPU back end. */
static void idle(viewer *v)
{
    while (sem_trywait(&v->woken) == 0)
        TRY(ag_atlas_flush(v->atlas, NULL, NULL));
}

int main(void)
{
    viewer v = {0};
    sem_init(&v.woken, 0, 0);
    TRY(ag_cpu_create(NULL, &v.cpu));
    ag_atlas_desc desc = {
        .struct_size = sizeof desc,
        .backend = ag_cpu_backend(v.cpu),
        .format = AG_FORMAT_R8,
        .page_width = 128, /* too small for two screens */
        .max_pages = 1,
        .user = &v,
        .wake = wake,
    };
    TRY(ag_atlas_create(&desc, &v.atlas));

    for (uint32_t screen = 0; screen < SCREENS; screen++) {
        show(&v, screen * GLYPHS_ON_SCREEN);
        idle(&v);
    }

    ag_atlas_stats stats = {.struct_size = sizeof stats};
    TRY(ag_atlas_get_stats(v.atlas, &stats));
    printf("%d screens took %u frames and %llu evictions.\n", SCREENS, v.frames,
           (unsigned long long)stats.sprites_evicted);
    EXPECT(stats.pages == 1 && stats.sprites_evicted > 0 && stats.sprites_refused == 0);

    TRY(ag_atlas_destroy(v.atlas));
    TRY(ag_cpu_destroy(v.cpu));
    sem_destroy(&v.woken);
    return 0;
}
