/* Hears the atlas's events, and checks that they tell a story that could be true. */
#include "atlas/host.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct diary_slot {
    ag_sprite sprite; /* 0 unless one is visible */
    ag_location location;
} diary_slot;

static diary_slot *slot_of(diary *events, ag_sprite sprite)
{
    uint32_t slot = AG_SPRITE_SLOT(sprite);
    events->slots = grow(events->slots, &events->slot_count, (slot | 63) + 1, sizeof(diary_slot));
    return &events->slots[slot];
}

static void note_visible(host *app, const ag_event *event)
{
    diary_slot *slot = slot_of(&app->events, event->sprite);
    bool known = slot->sprite.bits == event->sprite.bits;
    if (event->kind == AG_EVENT_MOVED)
        REQUIRE(known && slot->location.user_data == event->location.user_data &&
                    slot->location.flags == event->location.flags,
                "%s: a move of sprite %#" PRIx64 " changed it or brought it back", app->base.name,
                event->sprite.bits);
    else
        REQUIRE(known || !slot->sprite.bits, "%s: a slot was reused with no word of a removal",
                app->base.name);
    *slot = (diary_slot){event->sprite, event->location};
}

static void note_gone(host *app, const ag_event *event)
{
    diary_slot *slot = slot_of(&app->events, event->sprite);
    if (slot->sprite.bits == event->sprite.bits)
        slot->sprite.bits = 0;
}

static void note_loss(host *app)
{
    for (uint32_t slot = 0; slot < app->events.slot_count; slot++)
        app->events.slots[slot].sprite.bits = 0;
    atomic_store(&app->device_lost, true);
}

void observe(void *user, const ag_event *event)
{
    host *app = user;
    switch (event->kind) {
    case AG_EVENT_PLACED:
        note_visible(app, event);
        /* A callback may make changes, and nobody owns the keyed sprites. */
        if (picture_of(event->location.user_data).keyed && one_in(32))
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
        REQUIRE(picture_of(event->location.user_data).evictable,
                "%s: a sprite was evicted without leave", app->base.name);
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

void diary_check_and_release(host *app)
{
    for (uint32_t slot = 0; slot < app->events.slot_count; slot++)
        REQUIRE(!app->events.slots[slot].sprite.bits, "%s: a sprite went with no event",
                app->base.name);
    free(app->events.slots);
}
