#include "game.h"
#include "vulkan_host.h"

static game *start(void)
{
    return game_start(&vulkan_host, (game_rules){0});
}

static uint64_t timeline_value(void)
{
    uint64_t value;
    VK(vkGetSemaphoreCounterValue(vk.context.device, vk.renderer.timeline, &value));
    return value;
}

static void assert_missing_barrier_is_reported(bool is_drawn_in_a_later_submission)
{
    game *play = start();
    vk.expects_complaints = true;
    vk.faults =
        (vulkan_faults){.skip_barriers = true, .skip_draws = is_drawn_in_a_later_submission};
    game_fill(play, 0);
    game_frame(play);
    if (is_drawn_in_a_later_submission) {
        vk.faults.skip_draws = false;
        game_frame(play);
    }
    game_finish_frames(play);
    vk.expects_complaints = false;
    play->wrong_pixels = 0;
    uint32_t complaints = vulkan_host.take_complaints();
    game_end(play);
    assert_true(complaints > 0);
}

static void validation_reports_a_missing_barrier_in_one_command_buffer(void **state)
{
    (void)state;
    assert_missing_barrier_is_reported(false);
}

static void validation_reports_a_missing_barrier_between_submissions(void **state)
{
    (void)state;
    assert_missing_barrier_is_reported(true);
}

static void flush_without_a_command_buffer_leaves_uploads_pending(void **state)
{
    (void)state;
    game *play = start();
    game_fill(play, 0);
    assert_int_equal(ag_atlas_flush(play->atlas, NULL, NULL), AG_PENDING);
    assert_int_equal(ag_vulkan_poll(vk.vulkan), AG_OK);
    game_frame(play);
    assert_int_equal(ag_vulkan_poll(vk.vulkan), AG_PENDING);
    game_finish_frames(play);
    assert_int_equal(ag_vulkan_poll(vk.vulkan), AG_OK);
    game_end(play);
}

static void begin_refuses_values_that_would_publish_early(void **state)
{
    (void)state;
    game *play = start();
    uint64_t reached = timeline_value();
    game_frame(play);
    game_fill(play, 0);
    game_frame(play);
    VkCommandBuffer commands = renderer_begin(&vk.renderer, reached + 3);
    assert_int_equal(ag_vulkan_begin(vk.vulkan, commands, reached), AG_BAD_ARGUMENT);
    assert_logged(play, "already");
    assert_int_equal(ag_vulkan_begin(vk.vulkan, commands, reached + 1), AG_BAD_ARGUMENT);
    assert_logged(play, "unfinished");
    assert_int_equal(ag_vulkan_begin(vk.vulkan, NULL, reached + 3), AG_BAD_ARGUMENT);
    assert_int_equal(ag_vulkan_begin(vk.vulkan, commands, reached + 3), AG_OK);
    assert_int_equal(ag_vulkan_begin(vk.vulkan, commands, reached + 3), AG_BUSY);
    ag_vulkan_end(vk.vulkan);
    assert_int_equal(ag_vulkan_destroy(vk.vulkan), AG_BUSY);
    game_end(play);
}

static void assert_is_lost_without_hanging(game *play)
{
    assert_int_equal(ag_vulkan_poll(vk.vulkan), AG_DEVICE_LOST);
    assert_int_equal(vulkan_host.flush(play->atlas, play->drawn + 1), AG_DEVICE_LOST);
    (void)ag_atlas_flush(play->atlas, NULL, NULL);
    assert_int_equal(ag_atlas_list_lost(play->atlas, NULL, 0), CELLS);
    game_end(play);
}

static void timeline_that_jumps_to_its_end_is_device_loss(void **state)
{
    (void)state;
    game *play = start();
    game_fill_all(play);
    game_frame(play);
    vk.faults.timeline_is_at_its_end = true;
    assert_is_lost_without_hanging(play);
}

static void host_can_report_that_a_submission_lost_the_device(void **state)
{
    (void)state;
    game *play = start();
    game_fill_all(play);
    assert_int_equal(game_flush(play), AG_OK);
    ag_vulkan_device_lost(vk.vulkan);
    assert_is_lost_without_hanging(play);
}

static void image_without_device_memory_fails_its_sprite(void **state)
{
    (void)state;
    game *play = start();
    vk.faults.no_device_memory = true;
    game_fill(play, 0);
    assert_int_equal(game_flush(play), AG_COPY_FAILED);
    assert_logged(play, "no memory for an image");
    assert_int_equal(ag_vulkan_get_page(vk.vulkan, 0).id, 0);
    game_draw(play);
    game_end(play);
}

static void array_is_there_before_its_pages(void **state)
{
    (void)state;
    game *play = game_start(&vulkan_host, (game_rules){.host.layered = true});
    ag_vulkan_page before = ag_vulkan_get_page(vk.vulkan, 1);
    assert_true(before.view && before.id == 0);
    game_fill_all(play);
    game_frame(play);
    ag_vulkan_page after = ag_vulkan_get_page(vk.vulkan, 1);
    assert_true(after.view == before.view && after.id != 0 && after.layer == 1);
    assert_true(ag_vulkan_get_page(vk.vulkan, MOST_PAGES).view == VK_NULL_HANDLE);
    game_end(play);
}

static void bad_descs_and_old_devices_are_refused_with_the_cause(void **state)
{
    (void)state;
    game *play = start();
    ag_vulkan *vulkan;
#define ASSERT_REFUSED(change, status, cause)                                                      \
    do {                                                                                           \
        ag_vulkan_desc desc = vk.desc;                                                             \
        change;                                                                                    \
        assert_int_equal(ag_vulkan_create(&desc, &vulkan), status);                                \
        assert_null(vulkan);                                                                       \
        assert_logged(play, cause);                                                                \
    } while (0)
    ASSERT_REFUSED(desc.flags = 0x80, AG_BAD_ARGUMENT, "flag");
    ASSERT_REFUSED(desc.device = NULL, AG_BAD_ARGUMENT, "device");
    ASSERT_REFUSED(desc.timeline = VK_NULL_HANDLE, AG_BAD_ARGUMENT, "timeline");
    ASSERT_REFUSED(desc.get_instance_proc_addr = NULL, AG_BAD_ARGUMENT, "get_instance_proc_addr");
    ASSERT_REFUSED(desc.copy_mode = 3, AG_BAD_ARGUMENT, "copy mode");
    ASSERT_REFUSED(vk.faults.version_is_1_1 = true, AG_UNSUPPORTED, "has 1.1");
    assert_int_equal(ag_vulkan_create(NULL, &vulkan), AG_BAD_ARGUMENT);
    assert_int_equal(ag_vulkan_create(&vk.desc, NULL), AG_BAD_ARGUMENT);
    assert_int_equal(ag_vulkan_destroy(NULL), AG_OK);
    game_end(play);
}

int run_vulkan_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(validation_reports_a_missing_barrier_in_one_command_buffer),
        cmocka_unit_test(validation_reports_a_missing_barrier_between_submissions),
        cmocka_unit_test(flush_without_a_command_buffer_leaves_uploads_pending),
        cmocka_unit_test(begin_refuses_values_that_would_publish_early),
        cmocka_unit_test(timeline_that_jumps_to_its_end_is_device_loss),
        cmocka_unit_test(host_can_report_that_a_submission_lost_the_device),
        cmocka_unit_test(image_without_device_memory_fails_its_sprite),
        cmocka_unit_test(array_is_there_before_its_pages),
        cmocka_unit_test(bad_descs_and_old_devices_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests_name("Vulkan", tests, NULL, NULL);
}
