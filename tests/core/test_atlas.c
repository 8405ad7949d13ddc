/* The atlas's main path, and the status of each way in which it can say no. */
#include "groups.h"
#include "stage.h"

#include <string.h>

static void a_sprite_is_pending_then_visible_then_gone(void **state)
{
    atlas_stage *stage = *state;
    ag_atlas *atlas = stage_open(stage);
    change added = stage_add(stage, 10, 20, 0);
    assert_ok(ag_atlas_step(atlas));
    assert_int_equal(mock_take(stage->mock, MOCK_HOLD), 2);
    assert_ok(ag_atlas_step(atlas));
    assert_status(stage_outcome(stage, added), AG_PENDING);
    assert_int_equal(stage_locate(stage, added.sprite).flags, AG_LOCATION_PENDING);
    assert_int_equal(stage_stats(stage).waiting_for, AG_WAITING_FOR_BACKEND);

    mock_settle_all(stage->mock, MOCK_FINISH);
    assert_ok(ag_atlas_step(atlas));
    assert_ok(stage_outcome(stage, added));
    assert_ok(ag_atlas_sprite_status(atlas, added.sprite));
    assert_int_equal(stage_locate(stage, added.sprite).rect.height, 20);

    assert_ok(ag_atlas_remove(atlas, added.sprite, NULL));
    assert_status(ag_atlas_remove(atlas, added.sprite, NULL), AG_STALE_HANDLE);
    assert_ok(ag_atlas_step(atlas));
    assert_int_equal(stage_locate(stage, added.sprite).flags, AG_LOCATION_GONE);
}

static void pages_open_on_demand_and_are_given_back(void **state)
{
    atlas_stage *stage = *state;
    ag_atlas *atlas = stage_open(stage);
    ag_sprite sprites[] = {stage_show(stage, 64, 40), stage_show(stage, 64, 40)};
    assert_int_equal(mock_get_stats(stage->mock).pages, 2);
    assert_ok(ag_atlas_remove(atlas, sprites[0], NULL));
    assert_ok(ag_atlas_flush(atlas, NULL, NULL));
    assert_int_equal(mock_get_stats(stage->mock).pages, 2);
    assert_ok(ag_atlas_reclaim(atlas));
    assert_ok(ag_atlas_flush(atlas, NULL, NULL));
    assert_int_equal(mock_get_stats(stage->mock).pages, 1);
    assert_int_equal(stage_stats(stage).total_area, 64 * 64);
}

static void a_sprite_without_area_takes_no_room(void **state)
{
    atlas_stage *stage = *state;
    stage_open(stage);
    ag_location space = stage_locate(stage, stage_show(stage, 0, 12));
    assert_int_equal(space.flags, AG_LOCATION_VISIBLE);
    assert_int_equal(space.page_id, 0);
    assert_int_equal(stage_stats(stage).pages, 0);
}

static ag_status try_to_show(atlas_stage *stage, uint32_t width, uint32_t height)
{
    change added = stage_add(stage, width, height, 0);
    if (added.status != AG_OK)
        return added.status;
    ag_status flushed = ag_atlas_flush(stage->atlas, NULL, NULL);
    assert_status(stage_outcome(stage, added), flushed);
    assert_status(ag_atlas_sprite_status(stage->atlas, added.sprite), flushed);
    return flushed;
}

static void each_lack_of_room_has_its_own_status(void **state)
{
    atlas_stage *stage = *state;
    stage->desc.max_pages = 1;
    ag_atlas *atlas = stage_open(stage);
    assert_status(try_to_show(stage, 65, 1), AG_TOO_LARGE);
    ag_sprite large = stage_show(stage, 48, 48);
    assert_status(try_to_show(stage, 48, 48), AG_FULL);
    assert_status(try_to_show(stage, 32, 32), AG_FRAGMENTED);

    const ag_snapshot *frame = ag_snapshot_acquire(ag_atlas_mapping(atlas));
    assert_ok(ag_atlas_remove(atlas, large, NULL));
    assert_ok(ag_atlas_step(atlas));
    assert_ok(ag_atlas_reclaim(atlas));
    assert_status(try_to_show(stage, 48, 48), AG_SPACE_HELD);
    assert_status(ag_atlas_destroy(atlas), AG_BUSY);
    ag_snapshot_release(frame);
    assert_ok(try_to_show(stage, 48, 48));
}

static void a_full_queue_pushes_back_and_drops_nothing(void **state)
{
    atlas_stage *stage = *state;
    stage->desc.max_queued_changes = 2;
    ag_atlas *atlas = stage_open(stage);
    change first = stage_add(stage, 8, 8, 0), second = stage_add(stage, 8, 8, 0);
    change third = stage_add(stage, 8, 8, 0);
    assert_status(third.status, AG_QUEUE_FULL);
    assert_int_equal(third.sprite.bits, 0);
    assert_ok(ag_atlas_remove(atlas, first.sprite, NULL));
    assert_ok(ag_atlas_flush(atlas, NULL, NULL));
    assert_ok(stage_outcome(stage, second));
    assert_int_equal(stage_stats(stage).queued_changes, 0);
    assert_ok(try_to_show(stage, 8, 8));
}

static void a_failed_upload_or_page_fails_only_its_add(void **state)
{
    atlas_stage *stage = *state;
    stage->desc.max_pages = 1;
    stage_open(stage);
    mock_fail_page_creations(stage->mock, 1);
    assert_status(try_to_show(stage, 8, 8), AG_COPY_FAILED);
    ag_sprite kept = stage_show(stage, 8, 8);
    mock_set_on_drain(stage->mock, MOCK_FAIL);
    assert_status(try_to_show(stage, 8, 8), AG_COPY_FAILED);
    assert_ok(ag_atlas_sprite_status(stage->atlas, kept));
    assert_int_equal(stage_stats(stage).free_area, 64 * 64 - 8 * 8);
}

static void flush_names_each_failure_once(void **state)
{
    atlas_stage *stage = *state;
    stage->desc.max_pages = 1;
    ag_atlas *atlas = stage_open(stage);
    stage_show(stage, 64, 64);
    change failed[] = {stage_add(stage, 8, 8, 0), stage_add(stage, 8, 8, 0)};
    change waiting = stage_add(stage, 8, 8, AG_SPRITE_WAIT_FOR_ROOM);
    ag_miss miss;
    size_t count = 1;
    for (size_t at = 0; at < COUNT_OF(failed); at++) {
        assert_status(ag_atlas_flush(atlas, &miss, &count), AG_FULL);
        assert_int_equal(miss.serial, failed[at].serial);
    }
    assert_status(ag_atlas_flush(atlas, &miss, &count), AG_PENDING);
    assert_int_equal(miss.sprite.bits, waiting.sprite.bits);
    assert_true(stage_stats(stage).waiting_for & AG_WAITING_FOR_TICK);
}

static void an_old_failure_is_forgotten_but_never_a_success(void **state)
{
    atlas_stage *stage = *state;
    stage->desc.max_pages = 1;
    ag_atlas *atlas = stage_open(stage);
    stage_show(stage, 64, 64);
    change oldest = stage_add(stage, 1, 1, 0), newest = oldest;
    for (int more = 0; more < 4096; more++)
        newest = stage_add(stage, 1, 1, 0);
    ag_miss miss;
    assert_status(ag_atlas_flush(atlas, &miss, &(size_t){1}), AG_FULL);
    assert_int_equal(miss.serial, oldest.serial);
    assert_status(stage_outcome(stage, oldest), AG_FORGOTTEN);
    assert_status(stage_outcome(stage, newest), AG_FULL);
    assert_status(ag_atlas_wait(atlas, newest.serial + 1, 0), AG_BAD_ARGUMENT);
}

static void keep_message(void *user, ag_log_level level, const char *message)
{
    assert_int_equal(level, AG_LOG_ERROR);
    *(bool *)user = strstr(message, "AG_MAX_PAGES") != NULL;
}

static void a_bad_desc_is_refused_with_its_cause(void **state)
{
    atlas_stage *stage = *state;
    bool named = false;
    stage->desc.logger = &(ag_logger){&named, keep_message};
    stage->desc.max_pages = AG_MAX_PAGES + 1;
    assert_status(ag_atlas_create(&stage->desc, &stage->atlas), AG_LIMIT);
    assert_true(named);
    assert_null(stage->atlas);

    stage->desc.max_pages = 0;
    struct {
        ag_atlas_desc known;
        uint64_t from_a_later_version;
    } longer = {stage->desc, 1};
    longer.known.struct_size = sizeof longer;
    assert_status(ag_atlas_create(&longer.known, &stage->atlas), AG_BAD_ARGUMENT);
    longer.from_a_later_version = 0;
    longer.known.logger = NULL;
    assert_ok(ag_atlas_create(&longer.known, &stage->atlas));
}

int run_atlas(void)
{
    const struct CMUnitTest atlas[] = {
        STAGE_TEST(a_sprite_is_pending_then_visible_then_gone),
        STAGE_TEST(pages_open_on_demand_and_are_given_back),
        STAGE_TEST(a_sprite_without_area_takes_no_room),
        STAGE_TEST(each_lack_of_room_has_its_own_status),
        STAGE_TEST(a_full_queue_pushes_back_and_drops_nothing),
        STAGE_TEST(a_failed_upload_or_page_fails_only_its_add),
        STAGE_TEST(flush_names_each_failure_once),
        STAGE_TEST(an_old_failure_is_forgotten_but_never_a_success),
        STAGE_TEST(a_bad_desc_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(atlas, NULL, NULL);
}
