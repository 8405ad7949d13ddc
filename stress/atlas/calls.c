/* Calls on the atlas that several of the producers' actions make. */
#include "atlas/host.h"

ag_status await_outcome(host *app, ag_serial serial)
{
    /* Without threads a wait never sleeps, so it may return before the GPU has finished. */
    uint64_t allowed = OUTCOMES | (has_flag(app, AG_ATLAS_NO_THREADS) ? STATUS(PENDING) : 0);
    ag_status outcome;
    while ((outcome = ALLOW(ag_atlas_wait(app->atlas, serial, AG_FOREVER), allowed)) == AG_PENDING)
        nap_up_to(500);
    return outcome;
}

bool is_alive(host *app, ag_sprite sprite)
{
    ag_status status =
        ALLOW(ag_atlas_sprite_status(app->atlas, sprite), OUTCOMES | STATUS(PENDING));
    return status == AG_OK || status == AG_PENDING || status == AG_DEVICE_LOST;
}

ag_location locate_now(host *app, ag_sprite sprite)
{
    ag_location location;
    const ag_snapshot *snapshot = ag_read_begin(app->base.mapping);
    ALLOW(ag_snapshot_lookup(snapshot, sprite, &location),
          STATUS(OK) | STATUS(PENDING) | STATUS(STALE_HANDLE));
    ag_read_end(snapshot);
    return location;
}

void remove_sprite(host *app, ag_sprite sprite)
{
    while (ALLOW(ag_atlas_remove(app->atlas, sprite, NULL),
                 STATUS(OK) | STATUS(STALE_HANDLE) | STATUS(OUT_OF_MEMORY)) == AG_OUT_OF_MEMORY) {
    }
}

void flush_changes(host *app)
{
    if (!subject_enter(&app->base))
        return;
    ag_miss misses[4];
    size_t count = COUNT_OF(misses);
    ag_status status =
        ALLOW(ag_atlas_flush(app->atlas, misses, &count), OUTCOMES | STATUS(PENDING));
    REQUIRE(count ? status == misses[0].status : status == AG_OK,
            "%s: a flush's status is not that of its first miss", app->base.name);
    subject_leave(&app->base);
    TALLY(&app->base, FLUSHES, 1);
}
