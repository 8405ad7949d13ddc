/* A GPU with one queue, which runs far behind the host. Pixels can be checked only by a draw in
 * that queue, since an ordered upload is published before it has run. */
#include "atlas/host.h"
#include "common/checks.h"

#include <stdlib.h>

enum { HOLD_BACK_US = 4000, MOST_FRAMES = 3, MOST_DROPPED = 4 };

typedef enum command_kind { RUN, RUN_AND_FAIL, DRAW, LOSE } command_kind;

typedef struct command {
    queue_link link;
    command_kind kind;
    ag_batch batch;
    const ag_snapshot *held;
} command;

static void submit(host *app, command recorded)
{
    command *copy = allocate(sizeof *copy);
    *copy = recorded;
    queue_put(&app->device.commands, &copy->link);
}

static bool is_missing(const host *app, ag_page name)
{
    return name.id && app->device.missing_ids[page_place(name.index)] == name.id;
}

static bool lacks_a_page(const host *app, const ag_batch *batch)
{
    for (const ag_op *op = batch->ops; op < batch->ops + batch->op_count; op++)
        if ((op->kind == AG_OP_UPLOAD || op->kind == AG_OP_COPY) &&
            (is_missing(app, op->page) || is_missing(app, op->source_page)))
            return true;
    return false;
}

/* Takes a few batches and drops their command buffer. Returns whether it had vouched for them. */
static bool drop_some(host *app, ag_batch first)
{
    ag_batch batches[MOST_DROPPED] = {first};
    size_t count = 1;
    while (count < MOST_DROPPED && ag_atlas_take_batch(app->atlas, &batches[count]))
        count++;
    bool ordered = one_in(2);
    for (size_t at = 0; ordered && at < count; at++)
        if (!lacks_a_page(app, &batches[at]))
            device_report(app, batches[at].id, AG_REPORT_ORDERED);
    for (size_t at = 0; at < count; at++)
        device_report(app, batches[at].id, AG_REPORT_CANCELLED);
    return ordered;
}

static void record(host *app, ag_batch batch, bool faultless)
{
    ag_op_kind kind = batch.ops->kind;
    bool fails =
        !faultless && kind != AG_OP_DESTROY_PAGE && one_in(kind == AG_OP_CREATE_PAGE ? 10 : 50);
    if (kind == AG_OP_CREATE_PAGE)
        app->device.missing_ids[page_place(batch.ops->page.index)] = fails ? batch.ops->page.id : 0;
    fails = fails || lacks_a_page(app, &batch);
    if (!fails && (faultless || !one_in(4)))
        device_report(app, batch.id, AG_REPORT_ORDERED);
    submit(app, (command){.kind = fails ? RUN_AND_FAIL : RUN, .batch = batch});
}

void gpu_drain(void *user)
{
    host *app = user;
    pthread_mutex_lock(&app->device.lock);
    /* What was ordered and then dropped has to run, and before the next draw. */
    bool faultless = false;
    for (ag_batch batch; ag_atlas_take_batch(app->atlas, &batch);) {
        if (!faultless && one_in(50))
            faultless = drop_some(app, batch);
        else
            record(app, batch, faultless);
    }
    pthread_mutex_unlock(&app->device.lock);
}

static void submit_in_turn(host *app, command recorded)
{
    pthread_mutex_lock(&app->device.lock);
    submit(app, recorded);
    pthread_mutex_unlock(&app->device.lock);
}

void gpu_draw(subject *target, const ag_snapshot *held)
{
    host *app = (host *)target;
    /* As with a swap chain, or the queue would grow without end. */
    while (PEEK(app->device.frames_in_flight) >= MOST_FRAMES)
        nap_up_to(HOLD_BACK_US);
    BUMP(app->device.frames_in_flight, 1);
    submit_in_turn(app, (command){.kind = DRAW, .held = held});
}

void gpu_lose(host *app)
{
    submit_in_turn(app, (command){.kind = LOSE});
}

static ag_report run_batch(host *app, const command *next)
{
    bool fails = next->kind == RUN_AND_FAIL;
    if (app->device.lost || (fails && next->batch.ops->kind == AG_OP_CREATE_PAGE))
        return AG_REPORT_FAILED;
    if (!device_run_page_op(app, &next->batch))
        REQUIRE(device_run_pixel_ops(app, &next->batch, fails) || fails,
                "%s: a batch names a page that does not exist", app->base.name);
    return fails ? AG_REPORT_FAILED : AG_REPORT_FINISHED;
}

static void execute(host *app, const command *next)
{
    if (next->kind == DRAW) {
        if (!app->device.lost)
            check_pixels(&app->base, next->held, 2);
        BUMP(app->device.frames_in_flight, -1);
        subject_release(&app->base, next->held);
    } else if (next->kind == LOSE) {
        pages_destroy_all(&app->device.pages);
        app->device.lost = true;
        /* Or else the atlas finds out when an ordered batch fails. */
        if (one_in(2))
            ag_atlas_report_device_lost(app->atlas);
    } else {
        device_report(app, next->batch.id, run_batch(app, next));
    }
}

void *run_gpu(void *argument)
{
    host *app = argument;
    for (command *next; (next = queue_wait(&app->device.commands)); free(next)) {
        if (one_in(32)) {
            nap_up_to(HOLD_BACK_US);
            TALLY(&app->base, STALLED, 1);
        }
        execute(app, next);
    }
    return NULL;
}
