/* What a producer does to a set of its own, and what it then expects of the atlas. */
#include "atlas/app.h"

#include <inttypes.h>

#define NO_MEMBER MOST_MEMBERS
#define BROKEN(app, set, what)                                                                     \
    "%s: sprite %#" PRIx64 " " what, (app)->base.name, (set)->members[0].bits

static bool is_visible(const ag_location *location)
{
    return location->flags & AG_LOCATION_VISIBLE;
}

static void forget(sprite_set *set)
{
    *set = (sprite_set){.image = set->image, .removed = set->removed, .removal = set->removal};
}

static ag_status send(atlas_app *app, ag_change *changes, size_t count, ag_serial *serial)
{
    uint64_t allowed = ONLY(AG_OK) | ONLY(AG_STALE_HANDLE) | REFUSALS;
    if (count > 1)
        return REQUIRE_ONE_OF(ag_atlas_apply(app->host->atlas, changes, count, serial), allowed);
    if (changes->sprite.bits)
        return REQUIRE_ONE_OF(
            ag_atlas_update(app->host->atlas, changes->sprite, changes->desc, serial), allowed);
    return REQUIRE_ONE_OF(ag_atlas_add(app->host->atlas, changes->desc, &changes->sprite, serial),
                          allowed);
}

/* Adds or updates every member, in one group. But `replaced`, unless it is NO_MEMBER, is removed
 * and added anew. Returns whether the atlas took that. */
static bool supply(atlas_app *app, sprite_set *set, uint32_t flags, uint32_t replaced)
{
    uint32_t members = set->image.members;
    image_desc images[MOST_MEMBERS];
    ag_change changes[MOST_MEMBERS + 1] = {0};
    picture image = set->image;
    image.version++;
    for (uint32_t member = 0; member < members; member++) {
        image.member = member;
        image_describe(app, &images[member], image_style(app, image, random_below(UINT32_MAX)));
        images[member].desc.flags |= flags;
        changes[member] = (ag_change){set->members[member], &images[member].desc};
    }
    size_t count = members;
    if (replaced != NO_MEMBER) {
        changes[count++] = (ag_change){.sprite = set->members[replaced]};
        changes[replaced].sprite.bits = 0;
    }
    ag_serial serial;
    ag_status status = send(app, changes, count, &serial);
    for (uint32_t member = 0; member < members; member++)
        image_done(&images[member], status);
    if (status != AG_OK)
        return false;
    for (uint32_t member = 0; member < members; member++)
        set->members[member] = changes[member].sprite;
    set->image.version++;
    set->serial = serial;
    POKE(app->base.handles[image.set], set->members[0].bits);
    TALLY(&app->base, GROUPS, count > 1);
    return true;
}

void set_confirm(atlas_app *app, sprite_set *set)
{
    if (!set->serial)
        return;
    ag_status outcome = await_outcome(app, set->serial);
    ag_location now = host_locate(app->host, set->members[0]);
    picture seen = picture_of(now.user_data);
    bool shown = is_visible(&now) && seen.version == set->image.version;
    bool may_have_gone = !is_visible(&now) && (set->image.evictable || app->base.can_lose_device);
    if (outcome == AG_OK)
        REQUIRE_THAT(shown || may_have_gone, BROKEN(app, set, "does not show its finished change"));
    else if (outcome != AG_FORGOTTEN)
        REQUIRE_THAT(!shown, BROKEN(app, set, "shows a change that failed"));
}

void set_remove(atlas_app *app, sprite_set *set)
{
    ag_change changes[MOST_MEMBERS];
    for (uint32_t member = 0; member < set->image.members; member++)
        changes[member] = (ag_change){.sprite = set->members[member]};
    ag_status status = AG_OUT_OF_MEMORY;
    while (set->members[0].bits && status == AG_OUT_OF_MEMORY)
        status = REQUIRE_ONE_OF(
            ag_atlas_apply(app->host->atlas, changes, set->image.members, &set->removal),
            ONLY(AG_OK) | ONLY(AG_STALE_HANDLE) | ONLY(AG_OUT_OF_MEMORY));
    set->removed.bits = status == AG_OK ? set->members[0].bits : 0;
    forget(set);
}

static void add(atlas_app *app, sprite_set *set)
{
    set->image.evictable = set->image.members == 1 && one_in(2);
    bool waits = one_in(16);
    if (!supply(app, set, waits ? AG_SPRITE_WAIT_FOR_ROOM : 0, NO_MEMBER) || !waits)
        return;
    /* Room may need ticks, so no later change may be left waiting behind this one. */
    if (REQUIRE_ONE_OF(ag_atlas_wait(app->host->atlas, set->serial, 5000000),
                       OUTCOMES | ONLY(AG_PENDING)) == AG_PENDING)
        set_remove(app, set);
}

static void replace_last_member(atlas_app *app, sprite_set *set)
{
    uint32_t last = set->image.members - 1;
    ag_sprite old = set->members[last];
    if (!supply(app, set, 0, last))
        return;
    ag_status outcome = await_outcome(app, set->serial);
    if (!is_alive(app, old))
        return;
    REQUIRE_THAT(outcome != AG_OK, BROKEN(app, set, "is in a group whose remove did nothing"));
    /* Device loss may have left the new one waiting for its pixels. */
    remove_sprite(app, set->members[last]);
    set->members[last] = old;
}

/* With the pixels that it shows already, so that readers know what to expect all the while. */
static void patch(atlas_app *app, sprite_set *set)
{
    if (ag_atlas_wait(app->host->atlas, set->serial, 0) == AG_PENDING)
        return;
    ag_location now = host_locate(app->host, set->members[0]);
    for (uint32_t patches = now.page_id ? 1 + random_below(4) : 0; patches; patches--) {
        image_desc image;
        image_describe_patch(app, &image, picture_of(now.user_data));
        ag_status status = send(app, &(ag_change){set->members[0], &image.desc}, 1, NULL);
        image_done(&image, status);
        TALLY(&app->base, PATCHES, status == AG_OK);
    }
}

static void toggle_pin(atlas_app *app, sprite_set *set)
{
    bool pin = !is_visible(&set->pinned_at);
    ag_serial serial;
    if (REQUIRE_ONE_OF(ag_atlas_pin(app->host->atlas, set->members[0], pin, &serial),
                       ONLY(AG_OK) | ONLY(AG_STALE_HANDLE) | ONLY(AG_OUT_OF_MEMORY)) != AG_OK)
        return;
    set->pinned_at = (ag_location){0};
    if (pin && await_outcome(app, serial) == AG_OK) {
        set->pinned_at = host_locate(app->host, set->members[0]);
        TALLY(&app->base, PINS, 1);
    }
}

static void check_pin(atlas_app *app, sprite_set *set)
{
    ag_location was = set->pinned_at, now = host_locate(app->host, set->members[0]);
    if (!is_visible(&now))
        return;
    REQUIRE_THAT(
        now.user_data != was.user_data ||
            has_flag(app, AG_ATLAS_ONE_GROWING_PAGE | AG_ATLAS_FITTED_PAGES) ||
            (now.page_id == was.page_id && now.rect.x == was.rect.x && now.rect.y == was.rect.y),
        BROKEN(app, set, "moved while it was pinned"));
    set->pinned_at = now;
}

static void touch(atlas_app *app, sprite_set *set)
{
    uint64_t ticks = atomic_load(&app->ticks_ended);
    if (ag_atlas_touch(app->host->atlas, set->members[0]) == AG_OK) {
        set->was_visible = true;
        set->touched_after = ticks;
    }
}

/* Notices a sprite that was evicted, or whose add failed. */
static void check_alive(atlas_app *app, sprite_set *set)
{
    if (is_alive(app, set->members[0]))
        return;
    REQUIRE_THAT(!set->was_visible || set->image.evictable, BROKEN(app, set, "vanished"));
    REQUIRE_THAT(!set->was_visible || atomic_load(&app->ticks_begun) > set->touched_after,
                 BROKEN(app, set, "was evicted in the frame that touched it"));
    forget(set);
}

static void check_removal(atlas_app *app, sprite_set *set)
{
    if (REQUIRE_ONE_OF(ag_atlas_wait(app->host->atlas, set->removal, 0),
                       ONLY(AG_OK) | ONLY(AG_PENDING) | ONLY(AG_FORGOTTEN)) == AG_OK)
        REQUIRE_THAT(host_locate(app->host, set->removed).flags == AG_LOCATION_GONE,
                     "%s: removed sprite %#" PRIx64 " is not gone", app->base.name,
                     set->removed.bits);
}

static void change_living(atlas_app *app, sprite_set *set)
{
    if (is_visible(&set->pinned_at))
        check_pin(app, set);
    if (one_in(is_filling(app) ? 8 : 2)) {
        set_remove(app, set);
    } else if (one_in(is_visible(&set->pinned_at) ? 4 : 32)) {
        toggle_pin(app, set);
    } else if (set->image.members > 1 && one_in(8)) {
        replace_last_member(app, set);
    } else if (!is_visible(&set->pinned_at) && one_in(3) &&
               features_chance(&app->features, "patches", thread_random())) {
        patch(app, set);
    } else if (one_in(3)) {
        /* Sometimes as a video does, faster than copies finish. */
        for (uint32_t updates = one_in(8) ? 6 : 1; updates; updates--)
            supply(app, set, 0, NO_MEMBER);
    } else {
        touch(app, set);
    }
}

void set_change(atlas_app *app, sprite_set *set)
{
    if (set->removed.bits)
        check_removal(app, set);
    if (set->members[0].bits)
        check_alive(app, set);
    if (set->members[0].bits)
        change_living(app, set);
    else if (is_filling(app) || one_in(8))
        add(app, set);
}
