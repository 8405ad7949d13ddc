/* A glyph cache's traffic: all producers ask for the same few keys at once, and the keys keep
 * changing, so that only eviction makes room. */
#include "atlas/host.h"
#include "common/checks.h"

enum { TICKS_PER_ROUND = 8, KEYS_PER_ROUND = 24 };

typedef struct key {
    uint32_t round, family;
} key;

/* Everyone who adds a key gives it the same picture. */
static picture picture_for(const host *app, key name)
{
    picture image = {
        .version = name.round, .family = name.family, .members = 1, .keyed = 1, .evictable = 1};
    return image_style(app, image, picture_bits(image));
}

static bool find(host *app, key name, ag_sprite *sprite)
{
    if (ALLOW(ag_atlas_find(app->atlas, &name, sizeof name, sprite),
              STATUS(OK) | STATUS(NOT_FOUND)) != AG_OK)
        return false;
    ag_location now = locate_now(app, *sprite);
    REQUIRE(!(now.flags & AG_LOCATION_VISIBLE) ||
                now.user_data == picture_bits(picture_for(app, name)),
            "%s: a key found another key's sprite", app->base.name);
    return true;
}

static void add(host *app, key name)
{
    image_desc image;
    image_describe(app, &image, picture_for(app, name));
    image.desc.key = &name;
    image.desc.key_size = sizeof name;
    ag_sprite added, found;
    ag_status status =
        ALLOW(ag_atlas_add(app->atlas, &image.desc, &added, NULL), STATUS(OK) | REFUSALS);
    image_done(&image, status);
    if (status != AG_OK)
        return;
    POKE(app->base.handles[name.family], added.bits);
    REQUIRE((find(app, name, &found) && found.bits == added.bits) || !is_alive(app, added),
            "%s: a live sprite is not the one that its key names", app->base.name);
}

void use_a_key(host *app)
{
    uint32_t round = (uint32_t)(PEEK(app->ticks_ended) / TICKS_PER_ROUND);
    key name = {round + random_below(2), FIRST_KEYED + random_below(KEYS_PER_ROUND)};
    ag_sprite sprite;
    if (one_in(2) && find(app, name, &sprite))
        TALLY(&app->base, KEYS_FOUND, 1);
    else
        add(app, name);
}

void remove_keyed_sprites(host *app, uint32_t sparseness)
{
    const ag_snapshot *held = subject_acquire(&app->base);
    if (!held)
        return;
    for (walk slots = {.snapshot = held}; walk_on(&slots);)
        if (picture_of(slots.info->location.user_data).keyed && one_in(sparseness))
            remove_sprite(app, slots.info->sprite);
    subject_release(&app->base, held);
}
