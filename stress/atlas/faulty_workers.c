/* A concurrent back end whose copies fail, stall, run twice, and are handed back unrun. */
#include "atlas/host.h"

enum { STALL_US = 20000 };

static ag_report run_pixels(host *app, const ag_batch *batch)
{
    if (one_in(100))
        return AG_REPORT_CANCELLED;
    /* Junk first, and perhaps for a while: nothing may show these regions until the report. */
    bool possible = device_run_pixel_ops(app, batch, true);
    if (one_in(50)) {
        nap_up_to(STALL_US);
        TALLY(&app->base, STALLED, 1);
    }
    if (!possible || one_in(50))
        return AG_REPORT_FAILED;
    for (int runs = one_in(16) ? 2 : 1; runs; runs--)
        REQUIRE(device_run_pixel_ops(app, batch, false), "%s: a page went while a copy was out",
                app->base.name);
    return AG_REPORT_FINISHED;
}

/* A batch needs the pages of those taken before it, so pages are made under the lock. Leaves
 * `*report` at 0 for a batch of pixels. */
static bool take(host *app, ag_batch *batch, ag_report *report)
{
    pthread_mutex_lock(&app->device.lock);
    bool taken = ag_atlas_take_batch(app->atlas, batch);
    if (taken && batch->ops->kind == AG_OP_CREATE_PAGE && one_in(10))
        *report = AG_REPORT_FAILED;
    else
        *report = taken && device_run_page_op(app, batch) ? AG_REPORT_FINISHED : 0;
    pthread_mutex_unlock(&app->device.lock);
    return taken;
}

void faulty_workers_drain(void *user)
{
    host *app = user;
    ag_batch batch;
    for (ag_report report; take(app, &batch, &report);)
        device_report(app, batch.id, report ? report : run_pixels(app, &batch));
}
