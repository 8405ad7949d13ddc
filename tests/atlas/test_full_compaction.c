/* When ag_atlas_compact() has its outcome. */
#include "support/testing.h"

enum { COUNT = 400, SIDE = 64 };

static ag_serial compact_after_removes(host *h)
{
    HOST_START(h, .flags = AG_ATLAS_NO_COMPACTION, .format = AG_FORMAT_R8, .page_width = SIDE);
    h->random = (rng){0};
    ag_sprite sprites[COUNT];
    host_fragment(h, sprites, COUNT, 20, 0);
    assert_ok(ag_atlas_compact(h->atlas, &h->serial));
    return h->serial;
}

static size_t pages_shown(const host *h)
{
    const ag_snapshot *snapshot = ag_snapshot_acquire(h->mapping);
    size_t pages = ag_snapshot_pages(snapshot, NULL, 0);
    ag_snapshot_release(snapshot);
    return pages;
}

static size_t pages_without_frames(host *h)
{
    ag_serial serial = compact_after_removes(h);
    host_release_frames(h);
    assert_ok(host_wait(h, serial));
    return pages_shown(h);
}

HOST_TEST(a_compaction_straight_after_removes_uses_their_space, .cpu = true)
{
    for (int threads = 0; threads < 2; threads++) {
        h->options.threads = threads;
        size_t pages = pages_without_frames(h);
        assert_true(pages <= host_stats(h).live_area / (SIDE * SIDE) + 2);
    }
}

HOST_TEST(frames_in_flight_cost_a_compaction_no_pages, .cpu = true)
{
    size_t best = pages_without_frames(h);
    for (uint32_t frames = 1; frames <= 4; frames++) {
        h->options = (host_options){
            .frames_in_flight = frames, .gpu.frames_late = frames - 1, .only_flushes = frames % 2};
        ag_serial serial = compact_after_removes(h);
        for (int round = 0; round < 5000 && host_outcome(h, serial) == AG_PENDING; round++)
            host_frames(h, 1);
        assert_ok(host_outcome(h, serial));
        assert_int_equal(pages_shown(h), best);
    }
}

HOST_TEST(a_host_that_holds_a_snapshot_and_stops_ticking_gets_its_outcome, .cpu = true)
{
    for (int threads = 0; threads < 2; threads++) {
        h->options.threads = threads;
        assert_ok(host_wait(h, compact_after_removes(h)));
    }
}

HOST_TEST(a_host_that_holds_a_snapshot_for_ever_and_goes_on_ticking_gets_its_outcome)
{
    ag_serial serial = compact_after_removes(h);
    const ag_snapshot *held = ag_snapshot_acquire(h->mapping);
    for (int round = 0; round < 5000 && host_outcome(h, serial) == AG_PENDING; round++)
        host_frames(h, 1);
    ag_snapshot_release(held);
    assert_ok(host_outcome(h, serial));
}

static void note_wake(void *woken)
{
    *(bool *)woken = true;
}

HOST_TEST(a_host_that_steps_only_when_woken_gets_its_outcome, .cpu = true)
{
    bool woken = false;
    HOST_START(h, .flags = AG_ATLAS_NO_COMPACTION, .page_width = SIDE, .user = &woken,
               .wake = note_wake);
    ag_sprite sprites[COUNT];
    host_fragment(h, sprites, COUNT, 20, 0);
    assert_ok(ag_atlas_compact(h->atlas, &h->serial));
    for (int steps = 0; woken; steps++) {
        assert_true(steps < 5000);
        woken = false;
        assert_ok(ag_atlas_reclaim(h->atlas));
        assert_ok(ag_atlas_step(h->atlas));
    }
    assert_ok(host_outcome(h, h->serial));
    host_stop(h);
}

HOST_TEST(a_host_that_stops_stepping_and_only_flushes_gets_its_outcome, .cpu = true)
{
    ag_serial serial = compact_after_removes(h);
    host_release_frames(h);
    assert_ok(ag_atlas_step(h->atlas));
    for (int round = 0; round < 5000 && host_outcome(h, serial) == AG_PENDING; round++) {
        assert_ok(ag_atlas_reclaim(h->atlas));
        assert_ok(host_flush(h));
    }
    assert_ok(host_outcome(h, serial));
}

HOST_TEST(later_compactions_do_not_hold_up_an_earlier_one, .gpu.frames_late = 2,
          .frames_in_flight = 3)
{
    ag_serial first = compact_after_removes(h), last = first;
    uint32_t pages = host_stats(h).pages;
    for (int round = 0; round < 5000 && host_outcome(h, first) == AG_PENDING; round++) {
        host_remove(h, host_show(h, 2, 2));
        assert_ok(ag_atlas_compact(h->atlas, &last));
        host_frames(h, 1);
    }
    assert_ok(host_outcome(h, first));
    assert_true(host_stats(h).pages <= pages / 2);
    /* No round has begun since it was asked for. */
    assert_status(host_outcome(h, last), AG_PENDING);
    for (int round = 0; round < 5000 && host_outcome(h, last) == AG_PENDING; round++)
        host_frames(h, 1);
    assert_ok(host_outcome(h, last));
}
