/* What the harness's two back ends share. */
#include "atlas/host.h"

enum { BATCH_BYTES = 2048 }; /* so that most tickets take several batches */

/* Workers may drain before ag_atlas_create() has returned the atlas. */
static ag_status attach(void *user, ag_atlas *atlas, const ag_page_spec *spec)
{
    host *app = user;
    REQUIRE(spec->max_pages <= MOST_PAGES, "%s: too many pages", app->base.name);
    if (!app->atlas)
        app->atlas = atlas;
    return AG_OK;
}

static void detach(void *user)
{
    host *app = user;
    pages_destroy_all(&app->device.pages);
    app->device.lost = false;
}

void device_init(host *app, void (*drain)(void *user))
{
    bool concurrent = app->kind->backend == FAULTY_WORKERS;
    app->device = (device){.seam = {.struct_size = sizeof(ag_backend),
                                    .flags = concurrent ? AG_BACKEND_CONCURRENT : 0,
                                    .copy_mode = app->kind->copy_mode,
                                    .batch_bytes = BATCH_BYTES,
                                    .user = app,
                                    .attach = attach,
                                    .drain = drain,
                                    .detach = detach},
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .commands = EMPTY_QUEUE};
}

bool device_run_page_op(host *app, const ag_batch *batch)
{
    const ag_op *op = batch->ops;
    if (op->kind == AG_OP_CREATE_PAGE)
        pages_create(&app->device.pages, op->page, app->kind->levels);
    else if (op->kind == AG_OP_DESTROY_PAGE)
        pages_destroy(&app->device.pages, op->page);
    else
        return false;
    REQUIRE(batch->op_count == 1, "%s: a page op shares its batch", app->base.name);
    return true;
}

bool device_run_pixel_ops(host *app, const ag_batch *batch, bool spoil)
{
    bool complete = true;
    for (size_t at = 0; at < batch->op_count; at++)
        complete &= pages_run_op(&app->device.pages, &batch->ops[at], spoil);
    return complete;
}

void device_report(host *app, uint64_t batch_id, ag_report report)
{
    SUCCEED(ag_atlas_report(app->atlas, batch_id, report));
    TALLY(&app->base, FAILED, report == AG_REPORT_FAILED);
    TALLY(&app->base, CANCELLED, report == AG_REPORT_CANCELLED);
    if (report != AG_REPORT_ORDERED && one_in(16)) {
        ag_report again = one_in(2) ? AG_REPORT_FINISHED : AG_REPORT_FAILED;
        ALLOW(ag_atlas_report(app->atlas, batch_id, again), STATUS(STALE_TICKET));
        TALLY(&app->base, REPEATED, 1);
    }
}
