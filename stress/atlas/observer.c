/* Hears the atlas's events, and checks that they are consistent. */
#include "atlas/app.h"

#include <inttypes.h>

typedef struct logged_slot {
    ag_sprite sprite; /* 0 unless one is visible */
    ag_location location;
} logged_slot;

static logged_slot *slot_of(event_log *events, ag_sprite sprite)
{
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    if (slot >= events->slot_count) {
        events->slots =
            must_grow(events->slots, events->slot_count, slot + 64, sizeof(logged_slot));
        events->slot_count = slot + 64;
    }
    return &events->slots[slot];
}

static void note_visible(atlas_app *app, const ag_event *event)
{
    logged_slot *slot = slot_of(&app->events, event->sprite);
    bool known = slot->sprite.bits == event->sprite.bits;
    if (event->kind == AG_EVENT_MOVED)
        REQUIRE_THAT(known && slot->location.user_data == event->location.user_data &&
                         slot->location.flags == event->location.flags,
                     "%s: a move of sprite %#" PRIx64 " changed it or brought it back",
                     app->base.name, event->sprite.bits);
    else
        REQUIRE_THAT(known || !slot->sprite.bits, "%s: a slot was reused with no word of a removal",
                     app->base.name);
    *slot = (logged_slot){event->sprite, event->location};
}

static void note_gone(atlas_app *app, const ag_event *event)
{
    logged_slot *slot = slot_of(&app->events, event->sprite);
    if (slot->sprite.bits == event->sprite.bits)
        slot->sprite.bits = 0;
}

static void note_loss(atlas_app *app)
{
    for (uint32_t slot = 0; slot < app->events.slot_count; slot++)
        app->events.slots[slot].sprite.bits = 0;
    atomic_store(&app->device_lost, true);
}

void observe(void *user, const ag_event *event)
{
    atlas_app *app = user;
    switch (event->kind) {
    case AG_EVENT_PLACED:
        note_visible(app, event);
        /* A callback may make changes, and nobody owns the keyed sprites. */
        if ((bool)picture_of(event->location.user_data).keyed && one_in(32))
            remove_sprite(app, event->sprite);
        TALLY(&app->base, PLACED, 1);
        TALLY(&app->base, ROTATED, (event->location.flags & AG_LOCATION_ROTATED) != 0);
        break;
    case AG_EVENT_MOVED:
        note_visible(app, event);
        TALLY(&app->base, MOVED, 1);
        break;
    case AG_EVENT_REMOVED:
        note_gone(app, event);
        TALLY(&app->base, REMOVED, 1);
        break;
    case AG_EVENT_EVICTED:
        REQUIRE_THAT(picture_of(event->location.user_data).evictable,
                     "%s: a sprite was evicted that is not evictable", app->base.name);
        note_gone(app, event);
        TALLY(&app->base, EVICTED, 1);
        break;
    case AG_EVENT_REFUSED:
        TALLY(&app->base, REFUSED, 1);
        break;
    case AG_EVENT_PAGE_CLOSED:
        TALLY(&app->base, PAGES_CLOSED, 1);
        break;
    case AG_EVENT_DEVICE_LOST:
        note_loss(app);
        break;
    default:
        break;
    }
}

void check_and_free_event_log(atlas_app *app)
{
    for (uint32_t slot = 0; slot < app->events.slot_count; slot++)
        REQUIRE_THAT(!app->events.slots[slot].sprite.bits, "%s: a sprite went with no event",
                     app->base.name);
    free(app->events.slots);
}
