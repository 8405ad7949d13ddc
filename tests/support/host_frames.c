/* The host's frame loop. */
#include "support/host.h"

static size_t place_of_frame(const host *h, uint32_t number)
{
    uint32_t in_flight = h->options.frames_in_flight ? h->options.frames_in_flight : 2;
    REQUIRE(in_flight <= HOST_MOST_FRAMES);
    return number % in_flight;
}

static void release_frame(host *h, host_frame_in_flight *frame)
{
    if (frame->drawing)
        mock_frame_end(h->mock, frame->drawing);
    ag_snapshot_release(frame->snapshot);
    *frame = (host_frame_in_flight){0};
}

void host_release_frames(host *h)
{
    for (size_t i = 0; i < HOST_MOST_FRAMES; i++)
        release_frame(h, &h->frames[i]);
}

void host_begin_frame(host *h)
{
    if (h->mock)
        mock_next_frame(h->mock);
    release_frame(h, &h->frames[place_of_frame(h, h->frame_count)]);
    if (!h->options.threads)
        REQUIRE_OK(ag_atlas_reclaim(h->atlas));
}

void host_draw(host *h)
{
    host_frame_in_flight *frame = &h->frames[place_of_frame(h, h->frame_count++)];
    frame->snapshot = ag_snapshot_acquire(h->mapping);
    if (!h->options.gpu.no_texels) {
        frame->drawing = h->mock ? mock_frame_begin(h->mock, frame->snapshot) : NULL;
        host_check_texels(h, frame->snapshot);
        host_validate(h);
    }
    ag_atlas_tick(h->atlas);
}

ag_status host_flush(const host *h)
{
    return ag_atlas_flush(h->atlas, NULL, NULL);
}

void host_pump(host *h)
{
    do {
        if (!h->options.threads)
            REQUIRE_OK(ag_atlas_step(h->atlas));
    } while (h->mock && mock_take(h->mock, mock_usual_action(&h->options.gpu)));
}

ag_status host_frame(host *h)
{
    host_begin_frame(h);
    ag_status flushed = host_flush(h);
    if (!h->options.only_flushes)
        host_pump(h);
    host_draw(h);
    return flushed;
}

void host_frames(host *h, uint32_t count)
{
    while (count--)
        REQUIRE_OK(host_frame(h));
}

void host_frames_while_pending(host *h, uint32_t most)
{
    while (most-- && host_frame(h) == AG_PENDING)
        continue;
}

const ag_snapshot *host_drawn(const host *h)
{
    return h->frames[place_of_frame(h, h->frame_count - 1)].snapshot;
}

void host_end_frames(host *h)
{
    host_release_frames(h);
    if (h->mock && h->options.gpu.frames_late)
        mock_settle_all(h->mock, MOCK_FINISH);
    host_pump(h);
    REQUIRE_OK(ag_atlas_reclaim(h->atlas));
    host_pump(h);
}

void host_compact(host *h)
{
    uint64_t poll_ns = h->options.threads ? 1000000 : 0;
    REQUIRE_OK(ag_atlas_compact(h->atlas, &h->serial));
    for (uint64_t rounds = poll_ns ? HANG_NS / poll_ns : 1000;
         rounds && ag_atlas_wait(h->atlas, h->serial, poll_ns) == AG_PENDING; rounds--)
        host_end_frames(h);
    REQUIRE_OK(host_outcome(h, h->serial));
    host_end_frames(h);
}

void host_check_regions_across_moves(host *h, ag_sprite *sprites, size_t count)
{
    host_frames(h, 1);
    REQUIRE_EQUAL(host_check_regions(h, host_drawn(h)), count);
    size_t kept = host_thin_out(h, sprites, count);
    host_compact(h);
    host_frames(h, 1);
    REQUIRE(host_stats(h).sprites_moved > 0);
    REQUIRE_EQUAL(host_check_regions(h, host_drawn(h)), kept);
}
