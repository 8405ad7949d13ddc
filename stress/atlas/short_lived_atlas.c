/* An atlas with random features, beside the lasting ones, that is destroyed amid its work. */
#include "atlas/app.h"

enum { MOST_CHANGES = 24 };

static void keep_busy(atlas_app *app, const host *h)
{
    ag_atlas *atlas = h->atlas;
    for (uint32_t changes = random_below(MOST_CHANGES); changes; changes--) {
        image_desc image;
        image_describe(app, &image, image_style(app, (picture){0}, random_below(UINT32_MAX)));
        image.desc.flags = features_usable_flags(&h->desc, image.desc.flags);
        ag_sprite sprite;
        ag_status status =
            REQUIRE_ONE_OF(ag_atlas_add(atlas, &image.desc, &sprite, NULL), ONLY(AG_OK) | REFUSALS);
        image_done(&image, status);
        if (one_in(4))
            ag_atlas_flush(atlas, NULL, NULL);
        if (one_in(3))
            ag_atlas_remove(atlas, sprite, NULL);
        if (one_in(8))
            ag_atlas_compact(atlas, NULL);
    }
}

void run_short_lived_atlas(atlas_app *app)
{
    ag_atlas_desc desc = {.levels = app->setup->levels,
                          .page_width = app->setup->page_width,
                          .page_height = app->setup->page_width,
                          .threads = one_in(4) ? NULL : app->host->desc.threads,
                          .allocator = app->host->desc.allocator};
    feature_set chosen = features_draw(thread_random(), random_below(feature_count));
    features_configure(&chosen, &desc, thread_random());
    host *h = host_create((host_options){.cpu = true, .threads = true});
    host_prepare(h, desc);
    RETRY_FOR_MEMORY(host_try_start(h));
    keep_busy(app, h);
    host_destroy(h);
    TALLY(&app->base, SHORT_LIVED_ATLASES, 1);
}
