/* A release or an end of section too many is logged, and changes nothing. */
#include "mapping/mapping.h"
#include "support/testing.h"

typedef struct complaints {
    ag_logger logger;
    size_t of_releases, of_ends;
} complaints;

static void count_complaint(void *user, ag_log_level level, const char *message)
{
    complaints *log = user;
    log->of_releases += level == AG_LOG_ERROR && strstr(message, "ag_snapshot_release");
    log->of_ends += level == AG_LOG_ERROR && strstr(message, "ag_read_end");
}

/* An atlas that one sprite fills. */
static ag_sprite start_full(host *h, complaints *log)
{
    *log = (complaints){.logger = {log, count_complaint}};
    HOST_START(h, .page_width = 64, .max_pages = 1, .logger = &log->logger);
    return host_show(h, 60, 60);
}

/* Only if nothing seems to be reading the sprite any more. */
static void require_room_comes_back(host *h, ag_sprite sprite)
{
    host_remove(h, sprite);
    host_frames(h, 1);
    host_end_frames(h);
    assert_true(host_shows(h, host_show(h, 60, 60)));
    host_stop(h);
}

HOST_TEST(a_second_release_is_ignored, .cpu = true)
{
    complaints log;
    ag_sprite sprite = start_full(h, &log);
    const ag_snapshot *hold = ag_snapshot_acquire(h->mapping);
    ag_snapshot_release(hold);
    assert_int_equal(log.of_releases, 0);
    ag_snapshot_release(hold);
    assert_int_equal(log.of_releases, 1);
    require_room_comes_back(h, sprite);
}

HOST_TEST(a_second_release_of_a_snapshot_that_has_gone_ends_no_newer_hold, .cpu = true)
{
    complaints log = {.logger = {&log, count_complaint}};
    HOST_START(h, .page_width = 64, .logger = &log.logger);
    const ag_snapshot *gone = ag_snapshot_acquire(h->mapping);
    ag_snapshot_release(gone);
    for (size_t commits = 1; commits <= AG_QUARANTINED_SNAPSHOTS / 4; commits++) {
        host_show(h, 2, 2);
        host_end_frames(h);
        const ag_snapshot *newer = ag_snapshot_acquire(h->mapping);
        ag_snapshot_release(gone);
        assert_int_equal(log.of_releases, commits);
        ag_snapshot_release(newer);
        assert_int_equal(log.of_releases, commits);
    }
    host_stop(h);
}

HOST_TEST(a_release_of_a_sections_snapshot_is_ignored, .cpu = true)
{
    complaints log;
    ag_sprite sprite = start_full(h, &log);
    const ag_snapshot *snapshot = ag_read_begin(h->mapping);
    ag_snapshot_release(snapshot);
    assert_status(ag_atlas_reclaim(h->atlas), AG_WOULD_DEADLOCK); /* the section goes on */
    ag_read_end(snapshot);
    assert_true(log.of_releases == 1 && log.of_ends == 0);
    require_room_comes_back(h, sprite);
}

HOST_TEST(an_end_past_the_outermost_section_is_ignored, .cpu = true)
{
    complaints log;
    ag_sprite sprite = start_full(h, &log);
    const ag_snapshot *outer = ag_read_begin(h->mapping);
    ag_read_end(ag_read_begin(h->mapping));
    ag_read_end(outer);
    assert_int_equal(log.of_ends, 0);
    ag_read_end(outer);
    ag_read_end(NULL); /* which has no logger to tell */
    assert_int_equal(log.of_ends, 1);

    const ag_snapshot *next = ag_read_begin(h->mapping);
    assert_status(ag_atlas_reclaim(h->atlas), AG_WOULD_DEADLOCK); /* it still protects */
    ag_read_end(next);
    require_room_comes_back(h, sprite);
}

static void *end_section(void *snapshot)
{
    ag_read_end(snapshot);
    return NULL;
}

HOST_TEST(an_end_for_a_hold_or_for_another_threads_section_is_ignored, .cpu = true)
{
    complaints log;
    ag_sprite sprite = start_full(h, &log);
    const ag_snapshot *hold = ag_snapshot_acquire(h->mapping);
    ag_read_end(hold);
    ag_snapshot_release(hold);
    const ag_snapshot *mine = ag_read_begin(h->mapping);
    pthread_join(start_thread(end_section, (void *)mine), NULL);
    ag_read_end(mine);
    assert_true(log.of_ends == 2 && log.of_releases == 0);
    require_room_comes_back(h, sprite);
}
