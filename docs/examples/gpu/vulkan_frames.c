/* A Vulkan frame loop with three frames in flight. Two loader threads add and remove sprites, the
 * atlas's own threads compact, and this thread records. It needs no window. */
#include "battle.h"
#include "renderers/vulkan_renderer.h"

enum { FRAMES = 240 };

static ag_vulkan *create_backend(const vulkan_context *context, VkSemaphore timeline)
{
    ag_vulkan_desc desc = {
        .struct_size = sizeof desc,
        .flags = AG_VULKAN_ARRAY,
        .timeline = timeline,
        .instance = context->instance,
        .physical_device = context->physical_device,
        .device = context->device,
        .get_instance_proc_addr = vkGetInstanceProcAddr,
    };
    ag_vulkan *vulkan;
    TRY(ag_vulkan_create(&desc, &vulkan));
    return vulkan;
}

static ag_atlas *create_atlas(ag_vulkan *vulkan)
{
    ag_atlas_desc desc = {
        .struct_size = sizeof desc,
        .backend = ag_vulkan_backend(vulkan),
        .page_width = 256,
        .max_pages = 16,
    };
    ag_atlas *atlas;
    TRY(ag_atlas_create(&desc, &atlas));
    return atlas;
}

static uint32_t count_opaque(const uint8_t *pixels, uint32_t count)
{
    uint32_t opaque = 0;
    for (uint32_t i = 0; i < count; i++)
        opaque += pixels[4 * i + 3] == 255;
    return opaque;
}

/* Returns how many pixels of the last frame were drawn on. */
static uint32_t run(vulkan_renderer *renderer, ag_vulkan *vulkan, ag_atlas *atlas)
{
    battle *fight = battle_start(atlas);
    const ag_snapshot *held[FRAMES_IN_FLIGHT] = {NULL};
    quad quads[FIGHTERS];

    for (uint64_t frame = 1; frame <= FRAMES; frame++) {
        battle_advance(fight);
        const ag_snapshot **snapshot = &held[frame % FRAMES_IN_FLIGHT];
        if (*snapshot) {
            renderer_wait(renderer, frame - FRAMES_IN_FLIGHT);
            ag_snapshot_release(*snapshot);
        }

        TRY(ag_vulkan_begin(vulkan, renderer_begin(renderer, frame), frame));
        (void)ag_atlas_flush(atlas, NULL, NULL); /* what it misses is simply not drawn */
        ag_vulkan_end(vulkan);

        *snapshot = ag_snapshot_acquire(ag_atlas_mapping(atlas));
        uint32_t count = battle_quads(fight, *snapshot, 2 * CANVAS_SIDE, quads);
        renderer_draw(renderer, vulkan, &(scene){frame, *snapshot, quads, count, .layered = true});
        renderer_submit(renderer, frame, VK_NULL_HANDLE);
        ag_atlas_tick(atlas);
    }

    battle_stop(fight);
    battle_free(fight);
    const uint8_t *pixels = renderer_wait(renderer, FRAMES);
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        ag_snapshot_release(held[i]);
    (void)ag_vulkan_poll(vulkan);
    return count_opaque(pixels, CANVAS_SIDE * CANVAS_SIDE);
}

int main(void)
{
    vulkan_context context;
    if (!vulkan_context_open(&context, (VkInstanceCreateInfo){0}))
        return without_driver("Vulkan 1.2");
    vulkan_renderer renderer;
    renderer_create(&renderer, &context);
    ag_vulkan *vulkan = create_backend(&context, renderer.timeline);
    ag_atlas *atlas = create_atlas(vulkan);

    uint32_t drawn = run(&renderer, vulkan, atlas);
    ag_atlas_stats stats = {.struct_size = sizeof stats};
    TRY(ag_atlas_get_stats(atlas, &stats));
    printf("%s: %d frames, %llu sprites added, %llu moved; the last frame drew %u pixels\n",
           context.properties.deviceName, FRAMES, (unsigned long long)stats.sprites_added,
           (unsigned long long)stats.sprites_moved, drawn);
    EXPECT(drawn > 0);

    TRY(ag_atlas_destroy(atlas));
    TRY(ag_vulkan_destroy(vulkan));
    renderer_destroy(&renderer);
    vulkan_context_close(&context);
    return 0;
}
