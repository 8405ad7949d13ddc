#include "common/checks.h"

#include <inttypes.h>

uint64_t digest_sprite(ag_sprite sprite, const ag_location *location)
{
    uint64_t place = (uint64_t)location->page_id << 32 | location->rect.x << 16 | location->rect.y;
    return rng_mix(rng_mix(rng_mix(sprite.bits) + place) + location->user_data);
}

static void check_lookup(const subject *target, const ag_snapshot *snapshot,
                         const ag_sprite_info *info)
{
    ag_location found;
    REQUIRE_OK(ag_snapshot_lookup(snapshot, info->sprite, &found));
    REQUIRE_THAT(digest_sprite(info->sprite, &found) ==
                     digest_sprite(info->sprite, &info->location),
                 "%s: a lookup disagrees with the list of the same snapshot", target->name);
    picture image = picture_of(found.user_data);
    bool rotated = found.flags & AG_LOCATION_ROTATED;
    REQUIRE_THAT(found.rect.width == (rotated ? image.height : image.width) &&
                     found.rect.height == (rotated ? image.width : image.height),
                 "%s: sprite %#" PRIx64 " has the wrong size", target->name, info->sprite.bits);
}

static void check_identities(subject *target, const ag_snapshot *snapshot)
{
    enum { AT_ONCE = 32 };
    ag_sprite sprites[AT_ONCE];
    ag_location found[AT_ONCE];
    uint32_t first = random_below(SETS / AT_ONCE) * AT_ONCE;
    for (uint32_t at = 0; at < AT_ONCE; at++)
        sprites[at].bits = PEEK(target->handles[first + at]);
    ag_snapshot_lookup_batch(snapshot, sprites, AT_ONCE, found);
    for (uint32_t at = 0; at < AT_ONCE; at++)
        REQUIRE_THAT(!(found[at].flags & AG_LOCATION_VISIBLE) ||
                         picture_of(found[at].user_data).set == first + at,
                     "%s: handle %#" PRIx64 " shows another sprite", target->name,
                     sprites[at].bits);
}

/* Sums to zero over the members of one version of a set, and over no part of them. */
static uint64_t group_share(picture image)
{
    uint64_t share = rng_mix((uint64_t)image.set << 32 | image.version);
    return image.member ? -share : (image.members - 1) * share;
}

uint64_t check_mapping(subject *target, const ag_snapshot *snapshot)
{
    uint64_t digest = 0, shares = 0;
    for (slot_list each = {.snapshot = snapshot}; next_slot(&each);) {
        check_lookup(target, snapshot, each.info);
        digest += digest_sprite(each.info->sprite, &each.info->location);
        shares += group_share(picture_of(each.info->location.user_data));
    }
    REQUIRE_THAT(!shares, "%s: a group is half visible in epoch %" PRIu64, target->name,
                 ag_snapshot_epoch(snapshot));
    check_identities(target, snapshot);
    return digest;
}

static bool uvs_are_right(const ag_location *at, const page_view *page)
{
    float width = (float)page->width, height = (float)page->height;
    return at->u0 == (float)at->rect.x / width && at->v0 == (float)at->rect.y / height &&
           at->u1 == (float)(at->rect.x + at->rect.width) / width &&
           at->v1 == (float)(at->rect.y + at->rect.height) / height;
}

void check_pixels(subject *target, const ag_snapshot *snapshot, uint32_t sparseness)
{
    uint64_t texels = 0;
    for (slot_list each = {.snapshot = snapshot}; next_slot(&each);) {
        const ag_location *location = &each.info->location;
        if (!location->page_id || !one_in(sparseness))
            continue;
        page_view page = target->calls->find_page(target, location);
        REQUIRE_THAT(page.levels, "wrong pixel in %s: page %u is shown, but does not exist",
                     target->name, location->page_id);
        REQUIRE_THAT(uvs_are_right(location, &page), "%s: wrong UVs", target->name);
        texels += picture_check(each.info, &page, target->name);
    }
    TALLY(target, TEXELS, texels);
}
