/* An SDL_GPU frame loop with three frames in flight. Two loader threads add and remove sprites, the
 * atlas's own threads compact, and this thread draws. It needs no window. */
#include "battle.h"
#include "renderers/sdl_gpu/renderer.h"

enum { FRAMES = 120 };

static ag_sdl_gpu *create_backend(SDL_GPUDevice *device)
{
    ag_sdl_gpu_desc desc = {
        .struct_size = sizeof desc,
        .device = device,
        .get_proc_address = ag_sdl_gpu_find_linked,
    };
    ag_sdl_gpu *sdl;
    TRY(ag_sdl_gpu_create(&desc, &sdl));
    return sdl;
}

static ag_atlas *create_atlas(ag_sdl_gpu *sdl)
{
    ag_atlas_desc desc = {
        .struct_size = sizeof desc,
        .backend = ag_sdl_gpu_backend(sdl),
        .page_width = 256,
        .max_pages = 16,
    };
    ag_atlas *atlas;
    TRY(ag_atlas_create(&desc, &atlas));
    return atlas;
}

/* Returns the number of the last frame, which has fighters however slow the loaders are. */
static uint64_t run(sdl_renderer *renderer, const ag_sdl_gpu *sdl, ag_atlas *atlas)
{
    battle *fight = battle_start(atlas);
    quad quads[FIGHTERS];
    uint64_t frame = 0;
    for (uint32_t count = 0; frame < FRAMES || count == 0;) {
        frame++;
        battle_advance(fight);

        (void)ag_atlas_flush(atlas, NULL, NULL); /* what it misses is simply not drawn */
        const ag_snapshot *snapshot = ag_snapshot_acquire(ag_atlas_mapping(atlas));
        count = battle_quads(fight, snapshot, 2 * SDL_RENDERER_SIDE, quads);
        sdl_renderer_draw(renderer, sdl, &(scene){frame, snapshot, quads, count, false});
        ag_snapshot_release(snapshot); /* its draws have been submitted */
        ag_atlas_tick(atlas);
    }
    battle_stop(fight);
    battle_free(fight);
    return frame;
}

int main(void)
{
    sdl_renderer *renderer = sdl_renderer_create(false);
    if (!renderer)
        return without_driver(SDL_GetError());
    ag_sdl_gpu *sdl = create_backend(renderer->device);
    ag_atlas *atlas = create_atlas(sdl);
    uint64_t frames = run(renderer, sdl, atlas);

    const uint8_t *pixels = sdl_renderer_wait(renderer, frames);
    uint32_t drawn = 0;
    for (size_t alpha = 3; alpha < sizeof renderer->pixels; alpha += 4)
        drawn += pixels[alpha] == 255;
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    TRY(ag_atlas_get_stats(atlas, &stats));
    printf("SDL_GPU on %s: %d frames, %llu sprites added, %llu moved; the last drew %u pixels\n",
           SDL_GetGPUDeviceDriver(renderer->device), (int)frames,
           (unsigned long long)stats.sprites_added, (unsigned long long)stats.sprites_moved, drawn);
    EXPECT(drawn > 0);

    EXPECT(SDL_WaitForGPUIdle(renderer->device));
    (void)ag_sdl_gpu_poll(sdl);
    TRY(ag_atlas_destroy(atlas));
    TRY(ag_sdl_gpu_destroy(sdl));
    sdl_renderer_destroy(renderer);
    return 0;
}
