/* A GPU with one queue, which runs far behind the host. Pixels can be checked only by a draw in
 * that queue, since an ordered upload is published before it has run. */
#include "atlas/app.h"
#include "common/checks.h"

enum { HOLD_BACK_US = 4000, MOST_FRAMES = 3, MOST_DROPPED = 4 };

typedef enum command_kind { RUN, RUN_AND_FAIL, DRAW, LOSE, RECOVER } command_kind;

typedef struct command {
    queue_link link;
    command_kind kind;
    uint64_t batch_id;
    const ag_snapshot *held;
} command;

static void submit(atlas_app *app, command recorded)
{
    command *copy = must_allocate(1, sizeof *copy);
    *copy = recorded;
    queue_put(&app->gpu.commands, &copy->link);
}

static bool take(atlas_app *app, mock_batch *batch, bool faultless)
{
    mock_fail_page_creations(app->host->mock, !faultless && one_in(10));
    return mock_take_one(app->host->mock, batch);
}

/* Takes a few batches and drops their command buffer. Returns whether it had ordered them. */
static bool drop_some(atlas_app *app, mock_batch first)
{
    mock_batch batches[MOST_DROPPED] = {first};
    size_t count = 1;
    while (count < MOST_DROPPED && take(app, &batches[count], true))
        count++;
    bool ordered = one_in(2);
    for (size_t at = 0; ordered && at < count; at++)
        if (batches[at].can_run)
            report_batch(app, batches[at].id, AG_REPORT_ORDERED);
    for (size_t at = 0; at < count; at++)
        report_batch(app, batches[at].id, AG_REPORT_CANCELLED);
    return ordered;
}

static void record(atlas_app *app, mock_batch batch, bool faultless)
{
    bool fails = !batch.can_run || (!faultless && !batch.creates && !batch.destroys && one_in(50));
    if (!fails && (faultless || !one_in(4)))
        report_batch(app, batch.id, AG_REPORT_ORDERED);
    submit(app, (command){.kind = fails ? RUN_AND_FAIL : RUN, .batch_id = batch.id});
}

void gpu_drain(void *user)
{
    atlas_app *app = user;
    pthread_mutex_lock(&app->gpu.lock);
    /* What was ordered and then dropped has to run, and before the next draw. */
    bool faultless = false;
    for (mock_batch batch; take(app, &batch, faultless);) {
        if (!faultless && one_in(50))
            faultless = drop_some(app, batch);
        else
            record(app, batch, faultless);
    }
    pthread_mutex_unlock(&app->gpu.lock);
}

static void submit_in_turn(atlas_app *app, command recorded)
{
    pthread_mutex_lock(&app->gpu.lock);
    submit(app, recorded);
    pthread_mutex_unlock(&app->gpu.lock);
}

void gpu_draw(subject *target, const ag_snapshot *held)
{
    atlas_app *app = (atlas_app *)target;
    /* As with a swap chain, or the queue would grow without end. */
    while (PEEK(app->gpu.frames_in_flight) >= MOST_FRAMES)
        sleep_up_to(HOLD_BACK_US);
    BUMP(app->gpu.frames_in_flight, 1);
    submit_in_turn(app, (command){.kind = DRAW, .held = held});
}

void gpu_set_lost(atlas_app *app, bool lost)
{
    submit_in_turn(app, (command){.kind = lost ? LOSE : RECOVER});
}

static ag_report run_batch(atlas_app *app, const command *next)
{
    bool fails = next->kind == RUN_AND_FAIL || app->gpu.lost;
    REQUIRE_THAT(mock_run_unlocked(app->host->mock, next->batch_id, fails) || fails,
                 "%s: a batch names a page that does not exist", app->base.name);
    return fails ? AG_REPORT_FAILED : AG_REPORT_FINISHED;
}

static void execute(atlas_app *app, const command *next)
{
    if (next->kind == DRAW) {
        if (!app->gpu.lost)
            check_pixels(&app->base, next->held, 2);
        BUMP(app->gpu.frames_in_flight, -1);
        subject_release(&app->base, next->held);
    } else if (next->kind == LOSE || next->kind == RECOVER) {
        app->gpu.lost = next->kind == LOSE;
        /* Or else the atlas finds out when an ordered batch fails. */
        if (app->gpu.lost && one_in(2))
            mock_lose_device(app->host->mock);
    } else {
        report_batch(app, next->batch_id, run_batch(app, next));
    }
}

void *run_gpu(void *argument)
{
    atlas_app *app = argument;
    for (command *next; (next = queue_wait(&app->gpu.commands)); free(next)) {
        if (one_in(32)) {
            sleep_up_to(HOLD_BACK_US);
            TALLY(&app->base, STALLED, 1);
        }
        execute(app, next);
    }
    return NULL;
}
