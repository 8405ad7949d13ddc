/* An atlas that comes and goes beside the lasting ones, and is destroyed in the midst of its work.
 */
#include "atlas/host.h"

enum { MOST_CHANGES = 24 };

static void keep_busy(host *app, ag_atlas *atlas)
{
    for (uint32_t changes = random_below(MOST_CHANGES); changes; changes--) {
        image_desc image;
        image_describe(app, &image, image_style(app, (picture){0}, random_below(UINT32_MAX)));
        ag_sprite sprite;
        ag_status status =
            ALLOW(ag_atlas_add(atlas, &image.desc, &sprite, NULL), STATUS(OK) | REFUSALS);
        image_done(&image, status);
        if (one_in(4))
            ag_atlas_flush(atlas, NULL, NULL);
        if (one_in(3))
            ag_atlas_remove(atlas, sprite, NULL);
        if (one_in(8))
            ag_atlas_compact(atlas, NULL);
    }
}

void run_brief_atlas(host *app)
{
    ag_cpu *cpu;
    INSIST(ag_cpu_create(app->allocator, &cpu));
    ag_atlas_desc desc = {.struct_size = sizeof desc,
                          .flags = AG_ATLAS_POISON,
                          .backend = ag_cpu_backend(cpu),
                          .levels = app->kind->levels,
                          .page_width = app->kind->page_width,
                          .threads = one_in(4) ? NULL : app->threads,
                          .allocator = app->allocator};
    ag_atlas *atlas;
    INSIST(ag_atlas_create(&desc, &atlas));
    keep_busy(app, atlas);
    SUCCEED(ag_atlas_destroy(atlas));
    SUCCEED(ag_cpu_destroy(cpu));
    TALLY(&app->base, BRIEF_ATLASES, 1);
}
