/* When a replay lets a frame's batches finish. */
#include "program.h"

#include "cli/common/allocator.h"
#include "cli/replay/replay.h"

enum { IN_FLIGHT = 3 };

/* The queued back end, with each call noted against the frame in which it was made. */
static struct {
    cli_backend real;
    uint32_t frame; /* the one being played */
    uint64_t submitted[CHURN_FRAMES + 2], passed[CHURN_FRAMES + 2];
    uint32_t waits;
} seen;

static bool submit(cli_backend *backend, uint64_t *fence, failure *why)
{
    bool ok = seen.real.submit(backend, fence, why);
    seen.submitted[seen.frame] = *fence;
    return ok;
}

static bool pass_fence(cli_backend *backend, uint64_t fence, failure *why)
{
    seen.passed[seen.frame] = fence;
    return seen.real.pass_fence(backend, fence, why);
}

static bool finish(cli_backend *backend, failure *why)
{
    seen.waits += seen.frame <= CHURN_FRAMES;
    return seen.real.finish(backend, why);
}

static bool count_frame(void *user, const replayed_frame *frame, failure *why)
{
    (void)user;
    (void)why;
    seen.frame = frame->number + 1;
    return true;
}

SCRATCH_TEST(batches_finish_when_their_frames_fence_passes_and_no_sooner)
{
    write_churn_trace("t");
    char *text = read_text("t");
    ag_trace trace;
    assert_true(read_trace_bytes(text, strlen(text), &trace, &(ag_trace_error){0}));
    failure why;
    program_allocator allocator = {0};
    assert_true(open_allocator(&allocator, &why));
    cli_backend *backend = open_backend("cpu", true, &allocator.hooks, &why);
    seen.real = *backend;
    seen.frame = 1;
    backend->submit = submit;
    backend->pass_fence = pass_fence;
    backend->finish = finish;

    replay_settings settings = {.page_width = CHURN_PAGE,
                                .page_height = CHURN_PAGE,
                                .max_pages = 64,
                                .move_budget = CHURN_PAGE * CHURN_PAGE / 4,
                                .frames_in_flight = IN_FLIGHT,
                                .backend = backend,
                                .on_frame = count_frame};
    replay_result result;
    assert_true(run_replay(&trace, &settings, &result, &why));
    assert_true(result.sums.atlas.sprites_moved > 0);
    assert_int_equal(result.sums.pixels.wrong, 0);
    assert_int_equal(seen.waits, 0);
    assert_true(seen.submitted[1] > 0);
    for (uint32_t frame = 1; frame <= CHURN_FRAMES; frame++)
        assert_int_equal(seen.passed[frame],
                         frame > IN_FLIGHT ? seen.submitted[frame - IN_FLIGHT - 1] : 0);

    backend->close(backend);
    close_allocator(&allocator);
    ag_trace_free(&trace);
    free(text);
}
