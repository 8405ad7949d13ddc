/* The atlas's main path, and the status of each way in which it can say no. */
#include "support/testing.h"

HOST_TEST(a_sprite_is_pending_then_visible_then_gone)
{
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .page_width = 64);
    host_change added = host_try_add(h, 10, 20, 0);
    assert_ok(ag_atlas_step(h->atlas));
    assert_int_equal(mock_take(h->mock, MOCK_HOLD), 2);
    assert_ok(ag_atlas_step(h->atlas));
    assert_status(host_outcome(h, added.serial), AG_PENDING);
    assert_int_equal(host_locate(h, added.sprite).flags, AG_LOCATION_PENDING);
    assert_int_equal(host_stats(h).waiting_for, AG_WAITING_FOR_BACKEND);

    mock_settle_all(h->mock, MOCK_FINISH);
    assert_ok(ag_atlas_step(h->atlas));
    assert_ok(host_outcome(h, added.serial));
    assert_ok(ag_atlas_sprite_status(h->atlas, added.sprite));
    assert_int_equal(host_locate(h, added.sprite).rect.height, 20);

    assert_ok(ag_atlas_remove(h->atlas, added.sprite, NULL));
    assert_status(ag_atlas_remove(h->atlas, added.sprite, NULL), AG_STALE_HANDLE);
    assert_ok(ag_atlas_step(h->atlas));
    assert_int_equal(host_locate(h, added.sprite).flags, AG_LOCATION_GONE);
}

HOST_TEST(pages_open_on_demand_and_are_given_back)
{
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .page_width = 64);
    ag_sprite sprites[] = {host_show(h, 64, 40), host_show(h, 64, 40)};
    assert_int_equal(mock_get_stats(h->mock).pages, 2);
    assert_ok(ag_atlas_remove(h->atlas, sprites[0], NULL));
    assert_ok(host_flush(h));
    assert_int_equal(mock_get_stats(h->mock).pages, 2);
    assert_ok(ag_atlas_reclaim(h->atlas));
    assert_ok(host_flush(h));
    assert_int_equal(mock_get_stats(h->mock).pages, 1);
    assert_int_equal(host_stats(h).total_area, 64 * 64);
}

HOST_TEST(a_sprite_without_area_takes_no_room)
{
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .page_width = 64);
    ag_location space = host_locate(h, host_show(h, 0, 12));
    assert_int_equal(space.flags, AG_LOCATION_VISIBLE);
    assert_int_equal(space.page_id, 0);
    assert_int_equal(host_stats(h).pages, 0);
}

static ag_status try_to_show(host *h, uint32_t width, uint32_t height)
{
    host_change added = host_try_add(h, width, height, 0);
    if (added.status != AG_OK)
        return added.status;
    ag_status flushed = host_flush(h);
    assert_status(host_outcome(h, added.serial), flushed);
    assert_status(ag_atlas_sprite_status(h->atlas, added.sprite), flushed);
    return flushed;
}

HOST_TEST(each_lack_of_room_has_its_own_status)
{
    host_start_tiny(h, 0);
    assert_status(try_to_show(h, 65, 1), AG_TOO_LARGE);
    ag_sprite large = host_show(h, 48, 48);
    assert_status(try_to_show(h, 48, 48), AG_FULL);
    assert_status(try_to_show(h, 32, 32), AG_FRAGMENTED);

    const ag_snapshot *frame = ag_snapshot_acquire(h->mapping);
    assert_ok(ag_atlas_remove(h->atlas, large, NULL));
    assert_ok(ag_atlas_step(h->atlas));
    assert_ok(ag_atlas_reclaim(h->atlas));
    assert_status(try_to_show(h, 48, 48), AG_SPACE_HELD);
    assert_status(ag_atlas_destroy(h->atlas), AG_BUSY);
    ag_snapshot_release(frame);
    assert_ok(try_to_show(h, 48, 48));
}

HOST_TEST(a_full_queue_pushes_back_and_drops_nothing)
{
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .page_width = 64, .max_queued_changes = 2);
    host_change first = host_try_add(h, 8, 8, 0), second = host_try_add(h, 8, 8, 0);
    host_change third = host_try_add(h, 8, 8, 0);
    assert_status(third.status, AG_QUEUE_FULL);
    assert_int_equal(third.sprite.bits, 0);
    assert_ok(ag_atlas_remove(h->atlas, first.sprite, NULL));
    assert_ok(host_flush(h));
    assert_ok(host_outcome(h, second.serial));
    assert_int_equal(host_stats(h).queued_changes, 0);
    assert_ok(try_to_show(h, 8, 8));
}

HOST_TEST(a_failed_upload_or_page_fails_only_its_add)
{
    host_start_tiny(h, 0);
    mock_fail_page_creations(h->mock, 1);
    assert_status(try_to_show(h, 8, 8), AG_COPY_FAILED);
    ag_sprite kept = host_show(h, 8, 8);
    mock_set_on_drain(h->mock, MOCK_FAIL);
    assert_status(try_to_show(h, 8, 8), AG_COPY_FAILED);
    assert_ok(ag_atlas_sprite_status(h->atlas, kept));
    assert_int_equal(host_stats(h).free_area, 64 * 64 - 8 * 8);
}

HOST_TEST(flush_names_each_failure_once)
{
    host_start_tiny(h, 0);
    host_show(h, 64, 64);
    host_change failed[] = {host_try_add(h, 8, 8, 0), host_try_add(h, 8, 8, 0)};
    host_change waiting = host_try_add(h, 8, 8, AG_SPRITE_WAIT_FOR_ROOM);
    ag_miss miss;
    size_t count = 1;
    for (size_t at = 0; at < COUNT_OF(failed); at++) {
        assert_status(ag_atlas_flush(h->atlas, &miss, &count), AG_FULL);
        assert_int_equal(miss.serial, failed[at].serial);
    }
    assert_status(ag_atlas_flush(h->atlas, &miss, &count), AG_PENDING);
    assert_int_equal(miss.sprite.bits, waiting.sprite.bits);
    assert_true(host_stats(h).waiting_for & AG_WAITING_FOR_TICK);
}

HOST_TEST(an_old_failure_is_forgotten_but_never_a_success)
{
    host_start_tiny(h, 0);
    host_show(h, 64, 64);
    host_change oldest = host_try_add(h, 1, 1, 0), newest = oldest;
    for (int more = 0; more < 4096; more++)
        newest = host_try_add(h, 1, 1, 0);
    ag_miss miss;
    assert_status(ag_atlas_flush(h->atlas, &miss, &(size_t){1}), AG_FULL);
    assert_int_equal(miss.serial, oldest.serial);
    assert_status(host_outcome(h, oldest.serial), AG_FORGOTTEN);
    assert_status(host_outcome(h, newest.serial), AG_FULL);
    assert_status(ag_atlas_wait(h->atlas, newest.serial + 1, 0), AG_BAD_ARGUMENT);
}

static void keep_message(void *user, ag_log_level level, const char *message)
{
    assert_int_equal(level, AG_LOG_ERROR);
    *(bool *)user = strstr(message, "AG_MAX_PAGES") != NULL;
}

HOST_TEST(a_bad_desc_is_refused_with_its_cause)
{
    bool named = false;
    ag_logger logger = {&named, keep_message};
    host_prepare(h, (ag_atlas_desc){.max_pages = AG_MAX_PAGES + 1, .logger = &logger});
    assert_status(host_try_start(h), AG_LIMIT);
    assert_true(named);
    assert_null(h->atlas);

    h->desc.max_pages = 0;
    struct {
        ag_atlas_desc known;
        uint64_t from_a_later_version;
    } longer = {h->desc, 1};
    longer.known.struct_size = sizeof longer;
    assert_status(ag_atlas_create(&longer.known, &h->atlas), AG_BAD_ARGUMENT);
    longer.from_a_later_version = 0;
    longer.known.logger = NULL;
    ag_atlas *atlas;
    assert_ok(ag_atlas_create(&longer.known, &atlas));
    assert_ok(ag_atlas_destroy(atlas));
}
