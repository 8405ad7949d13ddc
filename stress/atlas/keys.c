/* A glyph cache's traffic: all producers ask for the same few keys at once, and the keys keep
 * changing, so that only eviction makes room. */
#include "atlas/app.h"
#include "common/checks.h"

enum { TICKS_PER_ROUND = 8, KEYS_PER_ROUND = 24 };

typedef struct key {
    uint32_t round, set;
} key;

/* Everyone who adds a key gives it the same picture. */
static picture picture_for(const atlas_app *app, key name)
{
    picture image = {
        .version = name.round, .set = name.set, .members = 1, .keyed = 1, .evictable = 1};
    return image_style(app, image, picture_bits(image));
}

static bool find(atlas_app *app, key name, ag_sprite *sprite)
{
    if (REQUIRE_ONE_OF(ag_atlas_find(app->host->atlas, &name, sizeof name, sprite),
                       ONLY(AG_OK) | ONLY(AG_NOT_FOUND)) != AG_OK)
        return false;
    ag_location now = host_locate(app->host, *sprite);
    REQUIRE_THAT(!(now.flags & AG_LOCATION_VISIBLE) ||
                     now.user_data == picture_bits(picture_for(app, name)),
                 "%s: a key found another key's sprite", app->base.name);
    return true;
}

static void add(atlas_app *app, key name)
{
    image_desc image;
    image_describe(app, &image, picture_for(app, name));
    image.desc.key = &name;
    image.desc.key_size = sizeof name;
    ag_sprite added, found;
    ag_status status = REQUIRE_ONE_OF(ag_atlas_add(app->host->atlas, &image.desc, &added, NULL),
                                      ONLY(AG_OK) | REFUSALS);
    image_done(&image, status);
    if (status != AG_OK)
        return;
    POKE(app->base.handles[name.set], added.bits);
    REQUIRE_THAT((find(app, name, &found) && found.bits == added.bits) || !is_alive(app, added),
                 "%s: a live sprite is not the one that its key names", app->base.name);
}

void use_a_key(atlas_app *app)
{
    uint32_t round = (uint32_t)(PEEK(app->ticks_ended) / TICKS_PER_ROUND);
    key name = {round + random_below(2), FIRST_KEYED + random_below(KEYS_PER_ROUND)};
    ag_sprite sprite;
    if (one_in(2) && find(app, name, &sprite))
        TALLY(&app->base, KEYS_FOUND, 1);
    else
        add(app, name);
}

void remove_keyed_sprites(atlas_app *app, uint32_t sparseness)
{
    const ag_snapshot *held = subject_acquire(&app->base);
    if (!held)
        return;
    for (slot_list each = {.snapshot = held}; next_slot(&each);)
        if ((bool)picture_of(each.info->location.user_data).keyed && one_in(sparseness))
            remove_sprite(app, each.info->sprite);
    subject_release(&app->base, held);
}
