#include "game.h"
#include "vulkan_device.h"

static uint64_t timeline_value(void)
{
    uint64_t value;
    VK(vkGetSemaphoreCounterValue(vk.context.device, vk.renderer.timeline, &value));
    return value;
}

static void assert_missing_barrier_is_reported(bool is_drawn_in_a_later_submission)
{
    game *play = game_start((game_rules){0});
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
    uint32_t complaints = tested->take_complaints();
    game_end(play);
    assert_true(complaints > 0);
}

TEST(validation_reports_a_missing_barrier_in_one_command_buffer)
{
    assert_missing_barrier_is_reported(false);
}

TEST(validation_reports_a_missing_barrier_between_submissions)
{
    assert_missing_barrier_is_reported(true);
}

static void assert_barriers_reach(VkPipelineStageFlags stages)
{
    assert_int_equal(vk.awaited_stages | VK_PIPELINE_STAGE_TRANSFER_BIT,
                     stages | VK_PIPELINE_STAGE_TRANSFER_BIT);
    assert_int_equal(vk.held_stages, stages | VK_PIPELINE_STAGE_TRANSFER_BIT);
}

GAME_TEST(barriers_reach_only_the_stages_that_read_pages)
{
    game_battle(play, 6, 0);
    game_compact(play);
    assert_true(game_stats(play).sprites_moved > 0);
    assert_barriers_reach(VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT);
}

TEST(barriers_reach_all_commands_for_a_host_of_1_0)
{
    vk.choices.has_desc_of_1_0 = true;
    game *play = game_start((game_rules){0});
    game_fill(play, 0);
    game_frame(play);
    assert_barriers_reach(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    game_end(play);
}

/* The ring is so small that the import follows other batches of its flush. */
GAME_TEST(barriers_around_an_import_reach_all_commands, .device.staging_bytes = 1)
{
    game_fill(play, 0);
    game_frame(play);
    const ag_snapshot *snapshot = play->frames[play->drawn % FRAMES_IN_FLIGHT].snapshot;
    ag_location at;
    assert_ok(ag_snapshot_lookup(snapshot, play->cells[0].sprite, &at));
    game_fill(play, 1);
    ag_sprite_desc desc = {.struct_size = sizeof desc,
                           .width = 2,
                           .height = 2,
                           .texture = tested->texture_of_page(at.page_index),
                           .texture_x = at.rect.x,
                           .texture_y = at.rect.y};
    ag_sprite sprite;
    assert_ok(ag_atlas_add(play->atlas, &desc, &sprite, NULL));
    game_frame(play);
    assert_true(vk.awaited_stages & vk.held_stages & VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);

    vk.awaited_stages = vk.held_stages = 0;
    game_fill(play, 2);
    game_frame(play);
    assert_barriers_reach(VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT);
}

TEST(validation_reports_page_stages_that_leave_the_sampling_out)
{
    vk.choices.page_stages = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    game *play = game_start((game_rules){0});
    vk.expects_complaints = true;
    game_fill(play, 0);
    game_frame(play);
    game_finish_frames(play);
    vk.expects_complaints = false;
    play->wrong_pixels = 0;
    uint32_t complaints = tested->take_complaints();
    game_end(play);
    assert_true(complaints > 0);
}

TEST(page_past_the_limit_on_allocations_fails_by_name_until_another_closes)
{
    vk.choices.most_allocations = 4;
    game *play = game_start((game_rules){0});
    assert_logged(play, "64 pages and their staging would pass");
    game_fill(play, 0);
    game_frame(play);
    game_fill_all(play);
    assert_status(game_flush(play), AG_COPY_FAILED);
    game_draw(play);
    assert_logged(play, "maxMemoryAllocationCount is reached");
    assert_int_equal(vk.allocations, 4);

    for (uint32_t round = 0; round < 2; round++) {
        game_churn(play, CELLS, 0);
        for (int i = 0; i < 4 * FRAMES_IN_FLIGHT; i++)
            game_frame(play);
        game_churn(play, 10, 100);
        game_frame(play);
        assert_int_equal(game_visible(play), 10);
    }
    assert_true(vk.allocations > 4);
    game_end(play);
}

TEST(limit_on_allocations_spares_arrays_and_the_hosts_images)
{
    uint32_t left = MOST_PAGES;
    const device_options options[] = {{.layered = true}, {.textures_left = &left}};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        vk.choices.most_allocations = 2;
        game *play = game_start((game_rules){.device = options[i]});
        game_fill_all(play);
        game_frame(play);
        assert_true(game_stats(play).pages > 2);
        assert_string_equal(play->log, "");
        game_end(play);
    }
}

GAME_TEST(flush_without_a_command_buffer_leaves_uploads_pending)
{
    game_fill(play, 0);
    assert_status(ag_atlas_flush(play->atlas, NULL, NULL), AG_PENDING);
    assert_ok(ag_vulkan_poll(vk.vulkan));
    game_frame(play);
    assert_status(ag_vulkan_poll(vk.vulkan), AG_PENDING);
    game_finish_frames(play);
    assert_ok(ag_vulkan_poll(vk.vulkan));
}

GAME_TEST(begin_refuses_values_that_would_publish_early)
{
    uint64_t reached = timeline_value();
    game_frame(play);
    game_fill(play, 0);
    game_frame(play);
    VkCommandBuffer commands = renderer_begin(&vk.renderer, reached + 3);
    assert_status(ag_vulkan_begin(vk.vulkan, commands, reached), AG_BAD_ARGUMENT);
    assert_logged(play, "already");
    assert_status(ag_vulkan_begin(vk.vulkan, commands, reached + 1), AG_BAD_ARGUMENT);
    assert_logged(play, "unfinished");
    assert_status(ag_vulkan_begin(vk.vulkan, NULL, reached + 3), AG_BAD_ARGUMENT);
    assert_ok(ag_vulkan_begin(vk.vulkan, commands, reached + 3));
    assert_status(ag_vulkan_begin(vk.vulkan, commands, reached + 3), AG_BUSY);
    ag_vulkan_end(vk.vulkan);
    assert_status(ag_vulkan_destroy(vk.vulkan), AG_BUSY);
}

static void assert_is_lost_without_hanging(game *play)
{
    assert_status(ag_vulkan_poll(vk.vulkan), AG_DEVICE_LOST);
    assert_status(tested->flush(play->atlas, play->drawn + 1), AG_DEVICE_LOST);
    (void)ag_atlas_flush(play->atlas, NULL, NULL);
    assert_int_equal(ag_atlas_list_lost(play->atlas, NULL, 0), CELLS);
}

GAME_TEST(timeline_that_jumps_to_its_end_is_device_loss)
{
    game_fill_all(play);
    game_frame(play);
    vk.faults.timeline_is_at_its_end = true;
    assert_is_lost_without_hanging(play);
}

GAME_TEST(host_can_report_that_a_submission_lost_the_device)
{
    game_fill_all(play);
    assert_ok(game_flush(play));
    ag_vulkan_device_lost(vk.vulkan);
    assert_is_lost_without_hanging(play);
}

GAME_TEST(image_without_device_memory_fails_its_sprite)
{
    vk.faults.no_device_memory = true;
    game_fill(play, 0);
    assert_status(game_flush(play), AG_COPY_FAILED);
    assert_logged(play, "no memory for an image");
    assert_int_equal(ag_vulkan_get_page(vk.vulkan, 0).id, 0);
    game_draw(play);
}

GAME_TEST(array_is_there_before_its_pages, .device.layered = true)
{
    ag_vulkan_page before = ag_vulkan_get_page(vk.vulkan, 1);
    assert_true(before.view && before.id == 0);
    game_fill_all(play);
    game_frame(play);
    ag_vulkan_page after = ag_vulkan_get_page(vk.vulkan, 1);
    assert_true(after.view == before.view && after.id != 0 && after.layer == 1);
    assert_true(ag_vulkan_get_page(vk.vulkan, MOST_PAGES).view == VK_NULL_HANDLE);
}

GAME_TEST(bad_descs_and_old_devices_are_refused_with_the_cause)
{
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
    ASSERT_REFUSED(desc.reserved = 1, AG_BAD_ARGUMENT, "reserved");
    ASSERT_REFUSED(desc.page_stages = VK_PIPELINE_STAGE_HOST_BIT, AG_BAD_ARGUMENT, "page_stages");
    ASSERT_REFUSED(desc.copy_mode = 3, AG_BAD_ARGUMENT, "copy mode");
    ASSERT_REFUSED(vk.faults.version_is_1_1 = true, AG_UNSUPPORTED, "has 1.1");
    assert_status(ag_vulkan_create(NULL, &vulkan), AG_BAD_ARGUMENT);
    assert_status(ag_vulkan_create(&vk.desc, NULL), AG_BAD_ARGUMENT);
    assert_ok(ag_vulkan_destroy(NULL));
}
