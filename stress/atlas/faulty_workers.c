/* A concurrent back end whose copies fail, stall, run twice, and are handed back unrun. */
#include "atlas/app.h"

enum { STALL_US = 20000 };

static ag_report run_pixels(atlas_app *app, uint64_t batch_id)
{
    if (one_in(100))
        return AG_REPORT_CANCELLED;
    /* Junk first, and perhaps for a while: nothing may show these regions until the report. */
    bool possible = mock_run_unlocked(app->host->mock, batch_id, true);
    if (one_in(50)) {
        sleep_up_to(STALL_US);
        TALLY(&app->base, STALLED, 1);
    }
    if (!possible || one_in(50))
        return AG_REPORT_FAILED;
    for (int runs = one_in(16) ? 2 : 1; runs; runs--)
        REQUIRE_THAT(mock_run_unlocked(app->host->mock, batch_id, false),
                     "%s: a page went while a copy was out", app->base.name);
    return AG_REPORT_FINISHED;
}

void faulty_workers_drain(void *user)
{
    atlas_app *app = user;
    for (mock_batch batch; mock_take_one(app->host->mock, &batch);) {
        if (batch.creates)
            mock_fail_page_creations(app->host->mock, one_in(10));
        ag_report of_page_op = batch.can_run ? AG_REPORT_FINISHED : AG_REPORT_FAILED;
        report_batch(app, batch.id,
                     batch.creates || batch.destroys ? of_page_op : run_pixels(app, batch.id));
    }
}
