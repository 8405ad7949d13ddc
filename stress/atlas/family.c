/* What a producer does to a family of its own, and what it then expects of the atlas. */
#include "atlas/host.h"

#include <inttypes.h>

#define NO_MEMBER MOST_MEMBERS
#define BROKEN(app, books, what)                                                                   \
    "%s: sprite %#" PRIx64 " " what, (app)->base.name, (books)->members[0].bits

static bool is_visible(const ag_location *location)
{
    return location->flags & AG_LOCATION_VISIBLE;
}

static void forget(family *books)
{
    *books = (family){.image = books->image, .removed = books->removed, .removal = books->removal};
}

static ag_status send(host *app, ag_change *changes, size_t count, ag_serial *serial)
{
    uint64_t allowed = STATUS(OK) | STATUS(STALE_HANDLE) | REFUSALS;
    if (count > 1)
        return ALLOW(ag_atlas_apply(app->atlas, changes, count, serial), allowed);
    if (changes->sprite.bits)
        return ALLOW(ag_atlas_update(app->atlas, changes->sprite, changes->desc, serial), allowed);
    return ALLOW(ag_atlas_add(app->atlas, changes->desc, &changes->sprite, serial), allowed);
}

/* Adds or updates every member, in one group. But `replaced`, unless it is NO_MEMBER, is removed
 * and added anew. Returns whether the atlas took that. */
static bool supply(host *app, family *books, uint32_t flags, uint32_t replaced)
{
    uint32_t members = books->image.members;
    image_desc images[MOST_MEMBERS];
    ag_change changes[MOST_MEMBERS + 1] = {0};
    picture image = books->image;
    image.version++;
    for (uint32_t member = 0; member < members; member++) {
        image.member = member;
        image_describe(app, &images[member], image_style(app, image, random_below(UINT32_MAX)));
        images[member].desc.flags |= flags;
        changes[member] = (ag_change){books->members[member], &images[member].desc};
    }
    size_t count = members;
    if (replaced != NO_MEMBER) {
        changes[count++] = (ag_change){.sprite = books->members[replaced]};
        changes[replaced].sprite.bits = 0;
    }
    ag_serial serial;
    ag_status status = send(app, changes, count, &serial);
    for (uint32_t member = 0; member < members; member++)
        image_done(&images[member], status);
    if (status != AG_OK)
        return false;
    for (uint32_t member = 0; member < members; member++)
        books->members[member] = changes[member].sprite;
    books->image.version++;
    books->serial = serial;
    POKE(app->base.handles[image.family], books->members[0].bits);
    TALLY(&app->base, GROUPS, count > 1);
    return true;
}

void family_confirm(host *app, family *books)
{
    if (!books->serial)
        return;
    ag_status outcome = await_outcome(app, books->serial);
    ag_location now = locate_now(app, books->members[0]);
    bool shown = is_visible(&now) && picture_of(now.user_data).version == books->image.version;
    bool may_have_gone = !is_visible(&now) && (books->image.evictable || app->base.has_door);
    if (outcome == AG_OK)
        REQUIRE(shown || may_have_gone, BROKEN(app, books, "does not show its finished change"));
    else if (outcome != AG_FORGOTTEN)
        REQUIRE(!shown, BROKEN(app, books, "shows a change that failed"));
}

void family_remove(host *app, family *books)
{
    ag_change changes[MOST_MEMBERS];
    for (uint32_t member = 0; member < books->image.members; member++)
        changes[member] = (ag_change){.sprite = books->members[member]};
    ag_status status = AG_OUT_OF_MEMORY;
    while (books->members[0].bits && status == AG_OUT_OF_MEMORY)
        status = ALLOW(ag_atlas_apply(app->atlas, changes, books->image.members, &books->removal),
                       STATUS(OK) | STATUS(STALE_HANDLE) | STATUS(OUT_OF_MEMORY));
    books->removed.bits = status == AG_OK ? books->members[0].bits : 0;
    forget(books);
}

static void add(host *app, family *books)
{
    books->image.evictable = books->image.members == 1 && one_in(2);
    bool patient = one_in(16);
    if (!supply(app, books, patient ? AG_SPRITE_WAIT_FOR_ROOM : 0, NO_MEMBER) || !patient)
        return;
    /* Room may need ticks, so no later change may be left waiting behind this one. */
    if (ALLOW(ag_atlas_wait(app->atlas, books->serial, 5000000), OUTCOMES | STATUS(PENDING)) ==
        AG_PENDING)
        family_remove(app, books);
}

static void replace_last_member(host *app, family *books)
{
    uint32_t last = books->image.members - 1;
    ag_sprite old = books->members[last];
    if (!supply(app, books, 0, last))
        return;
    ag_status outcome = await_outcome(app, books->serial);
    if (!is_alive(app, old))
        return;
    REQUIRE(outcome != AG_OK, BROKEN(app, books, "is in a group whose remove did nothing"));
    /* Device loss may have left the new one waiting for its pixels. */
    remove_sprite(app, books->members[last]);
    books->members[last] = old;
}

static void toggle_pin(host *app, family *books)
{
    bool pin = !is_visible(&books->pinned_at);
    ag_serial serial;
    if (ALLOW(ag_atlas_pin(app->atlas, books->members[0], pin, &serial),
              STATUS(OK) | STATUS(STALE_HANDLE) | STATUS(OUT_OF_MEMORY)) != AG_OK)
        return;
    books->pinned_at = (ag_location){0};
    if (pin && await_outcome(app, serial) == AG_OK) {
        books->pinned_at = locate_now(app, books->members[0]);
        TALLY(&app->base, PINS, 1);
    }
}

static void check_pin(host *app, family *books)
{
    ag_location was = books->pinned_at, now = locate_now(app, books->members[0]);
    if (!is_visible(&now))
        return;
    REQUIRE(
        now.user_data != was.user_data || has_flag(app, AG_ATLAS_ONE_GROWING_PAGE) ||
            (now.page_id == was.page_id && now.rect.x == was.rect.x && now.rect.y == was.rect.y),
        BROKEN(app, books, "moved while it was pinned"));
    books->pinned_at = now;
}

static void touch(host *app, family *books)
{
    uint64_t ticks = atomic_load(&app->ticks_ended);
    if (ag_atlas_touch(app->atlas, books->members[0]) == AG_OK) {
        books->was_visible = true;
        books->touched_after = ticks;
    }
}

/* Notices a sprite that was evicted, or whose add failed. */
static void check_alive(host *app, family *books)
{
    if (is_alive(app, books->members[0]))
        return;
    REQUIRE(!books->was_visible || books->image.evictable, BROKEN(app, books, "vanished"));
    REQUIRE(!books->was_visible || atomic_load(&app->ticks_begun) > books->touched_after,
            BROKEN(app, books, "was evicted in the frame that touched it"));
    forget(books);
}

static void check_removal(host *app, family *books)
{
    if (ALLOW(ag_atlas_wait(app->atlas, books->removal, 0),
              STATUS(OK) | STATUS(PENDING) | STATUS(FORGOTTEN)) == AG_OK)
        REQUIRE(locate_now(app, books->removed).flags == AG_LOCATION_GONE,
                "%s: removed sprite %#" PRIx64 " is not gone", app->base.name, books->removed.bits);
}

static void change_living(host *app, family *books)
{
    if (is_visible(&books->pinned_at))
        check_pin(app, books);
    if (one_in(tide_is_in(app) ? 8 : 2)) {
        family_remove(app, books);
    } else if (one_in(is_visible(&books->pinned_at) ? 4 : 32)) {
        toggle_pin(app, books);
    } else if (books->image.members > 1 && one_in(8)) {
        replace_last_member(app, books);
    } else if (one_in(3)) {
        /* Sometimes as a video does, faster than copies finish. */
        for (uint32_t updates = one_in(8) ? 6 : 1; updates; updates--)
            supply(app, books, 0, NO_MEMBER);
    } else {
        touch(app, books);
    }
}

void family_change(host *app, family *books)
{
    if (books->removed.bits)
        check_removal(app, books);
    if (books->members[0].bits)
        check_alive(app, books);
    if (books->members[0].bits)
        change_living(app, books);
    else if (tide_is_in(app) || one_in(8))
        add(app, books);
}
