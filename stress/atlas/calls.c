/* Calls on the atlas that several of this folder's files make. */
#include "atlas/app.h"

ag_status await_outcome(atlas_app *app, ag_serial serial)
{
    /* Without threads a wait never sleeps, so it may return before the GPU has finished. */
    uint64_t allowed = OUTCOMES | (has_flag(app, AG_ATLAS_NO_THREADS) ? ONLY(AG_PENDING) : 0);
    ag_status outcome;
    while ((outcome = REQUIRE_ONE_OF(ag_atlas_wait(app->host->atlas, serial, AG_FOREVER),
                                     allowed)) == AG_PENDING)
        sleep_up_to(500);
    return outcome;
}

bool is_alive(atlas_app *app, ag_sprite sprite)
{
    ag_status status = REQUIRE_ONE_OF(ag_atlas_sprite_status(app->host->atlas, sprite),
                                      OUTCOMES | ONLY(AG_PENDING));
    return status == AG_OK || status == AG_PENDING || status == AG_DEVICE_LOST;
}

void remove_sprite(atlas_app *app, ag_sprite sprite)
{
    while (REQUIRE_ONE_OF(ag_atlas_remove(app->host->atlas, sprite, NULL),
                          ONLY(AG_OK) | ONLY(AG_STALE_HANDLE) | ONLY(AG_OUT_OF_MEMORY)) ==
           AG_OUT_OF_MEMORY) {
    }
}

void flush_changes(atlas_app *app)
{
    if (!subject_begin_use(&app->base))
        return;
    ag_miss misses[4];
    size_t count = COUNT_OF(misses);
    ag_status status = REQUIRE_ONE_OF(ag_atlas_flush(app->host->atlas, misses, &count),
                                      OUTCOMES | ONLY(AG_PENDING));
    REQUIRE_THAT(count ? status == misses[0].status : status == AG_OK,
                 "%s: a flush's status is not that of its first miss", app->base.name);
    subject_end_use(&app->base);
    TALLY(&app->base, FLUSHES, 1);
}

void report_batch(atlas_app *app, uint64_t batch_id, ag_report report)
{
    REQUIRE_OK(mock_report_unlocked(app->host->mock, batch_id, report));
    TALLY(&app->base, FAILED, report == AG_REPORT_FAILED);
    TALLY(&app->base, CANCELLED, report == AG_REPORT_CANCELLED);
    if (report != AG_REPORT_ORDERED && one_in(16)) {
        ag_report again = one_in(2) ? AG_REPORT_FINISHED : AG_REPORT_FAILED;
        REQUIRE_STATUS(ag_atlas_report(app->host->atlas, batch_id, again), AG_STALE_TICKET);
        TALLY(&app->base, REPEATED, 1);
    }
}
