#include "game.h"
#include "sdl_gpu_device.h"

static game *start_on(const char *claimed, const char *obeyed, ag_format format)
{
    sdl.claimed_driver = claimed;
    sdl.obeyed_driver = obeyed;
    /* The ring wraps, at a size that is no multiple of any alignment. */
    return game_start((game_rules){.device.staging_bytes = 300001,
                                   .atlas = {.format = format, .levels = 3, .max_pages = 24}});
}

static void upload_for_some_frames(game *play)
{
    for (int i = 0; i < 8; i++) {
        game_churn(play, 6, 100);
        (void)game_flush(play);
        game_draw(play);
    }
    while (game_flush(play) == AG_PENDING && play->drawn < 100)
        game_draw(play);
    game_draw(play);
    game_finish_frames(play);
    assert_true(play->checked_pixels > 0);
}

TEST(staging_follows_the_rules_of_direct3d_12_and_of_metal)
{
    static const ag_format formats[] = {AG_FORMAT_R8, AG_FORMAT_RGBA16F, AG_FORMAT_BC1};
    static const char *const drivers[] = {"direct3d12", "metal"};
    for (size_t i = 0; i < COUNT_OF(formats) * COUNT_OF(drivers); i++) {
        if (formats[i / 2] == AG_FORMAT_BC1 &&
            !SDL_GPUTextureSupportsFormat(sdl.renderer->device,
                                          SDL_GPU_TEXTUREFORMAT_BC1_RGBA_UNORM,
                                          SDL_GPU_TEXTURETYPE_2D, SDL_GPU_TEXTUREUSAGE_SAMPLER))
            continue;
        game *play = start_on(drivers[i % 2], drivers[i % 2], formats[i / 2]);
        upload_for_some_frames(play);
        game_end(play);
    }
}

TEST(staging_for_one_of_those_drivers_is_seen_to_be_wrong_on_the_other)
{
    game *play = start_on("direct3d12", "metal", AG_FORMAT_RGBA8);
    upload_for_some_frames(play);
    assert_true(play->wrong_pixels > 0);
    play->wrong_pixels = 0;
    game_end(play);

    play = start_on("metal", "direct3d12", AG_FORMAT_RGBA8);
    sdl.expects_complaints = true;
    upload_for_some_frames(play);
    uint32_t complaints = tested->take_complaints();
    sdl.expects_complaints = false;
    game_end(play);
    assert_true(complaints > 0);
}

GAME_TEST(validation_reports_a_copy_within_a_page)
{
    game_fill(play, 0);
    game_frame(play);
    SDL_GPUTexture *page = ag_sdl_gpu_get_page(sdl.helper, 0).texture;
    SDL_GPUCommandBuffer *commands = sdl_acquire_commands();
    SDL_GPUCopyPass *pass = SDL_BeginGPUCopyPass(commands);
    sdl.expects_complaints = true;
    SDL_CopyGPUTextureToTexture(pass, &(SDL_GPUTextureLocation){.texture = page},
                                &(SDL_GPUTextureLocation){.texture = page, .x = 40}, 8, 8, 1,
                                false);
    SDL_EndGPUCopyPass(pass);
    assert_true(SDL_CancelGPUCommandBuffer(commands));
    uint32_t complaints = tested->take_complaints();
    sdl.expects_complaints = false;
    assert_true(complaints > 0);
}

GAME_TEST(import_from_the_page_that_it_goes_to_fails_by_name, .atlas.max_pages = 1)
{
    game_fill(play, 0);
    game_frame(play);
    ag_sprite_desc desc = {.struct_size = sizeof desc,
                           .width = 2,
                           .height = 2,
                           .texture = (uintptr_t)ag_sdl_gpu_get_page(sdl.helper, 0).texture};
    ag_sprite sprite;
    assert_ok(ag_atlas_add(play->atlas, &desc, &sprite, NULL));
    assert_status(game_flush(play), AG_COPY_FAILED);
    assert_logged(play, "cannot copy within a page");
    game_draw(play);
    assert_int_equal(game_visible(play), 1);
}

GAME_TEST(flush_in_the_middle_of_the_hosts_pass_leaves_it_alone)
{
    SDL_GPUCommandBuffer *commands = sdl_acquire_commands();
    SDL_GPUColorTargetInfo target = {.texture = sdl.renderer->canvas,
                                     .load_op = SDL_GPU_LOADOP_CLEAR};
    SDL_GPURenderPass *pass = SDL_BeginGPURenderPass(commands, &target, 1, NULL);
    game_fill_all(play);
    assert_ok(game_flush(play));
    SDL_EndGPURenderPass(pass);
    /* Dropping the host's commands drops none of the atlas's. */
    assert_true(SDL_CancelGPUCommandBuffer(commands));
    game_draw(play);
    assert_int_equal(game_visible(play), CELLS);
}

GAME_TEST(uploads_of_a_frame_share_a_submission_and_an_idle_frame_has_none)
{
    game_fill_all(play);
    game_frame(play);
    assert_int_equal(sdl.submissions, 1);
    assert_status(ag_sdl_gpu_poll(sdl.helper), AG_PENDING);
    game_frame(play);
    assert_int_equal(sdl.submissions, 1);
    game_finish_frames(play);
    assert_ok(ag_sdl_gpu_poll(sdl.helper));
    assert_status(ag_sdl_gpu_destroy(sdl.helper), AG_BUSY);
}

TEST(failure_before_a_submission_fails_only_its_sprite_and_gives_sdls_reason)
{
    static const char *const functions[] = {"SDL_CreateGPUTexture", "SDL_CreateGPUTransferBuffer",
                                            "SDL_MapGPUTransferBuffer",
                                            "SDL_AcquireGPUCommandBuffer"};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        game *play = game_start((game_rules){.device.staging_bytes = 1});
        sdl.faults.failing = functions[i];
        game_fill(play, 0);
        assert_status(game_flush(play), AG_COPY_FAILED);
        assert_logged(play, "a planted failure");
        game_draw(play);
        sdl.faults.failing = NULL;
        game_fill(play, 0);
        game_frame(play);
        assert_int_equal(game_visible(play), 1);
        game_end(play);
    }
}

TEST(failed_submission_or_wait_is_device_loss)
{
    static const char *const functions[] = {"SDL_SubmitGPUCommandBufferAndAcquireFence",
                                            "SDL_WaitForGPUFences"};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        game *play = game_start((game_rules){0});
        game_fill_all(play);
        game_frame(play);
        sdl.faults.failing = functions[i];
        game_fill(play, 0);
        (void)game_flush(play);
        game_draw(play);
        game_finish_frames(play);
        assert_status(ag_sdl_gpu_poll(sdl.helper), AG_DEVICE_LOST);
        assert_logged(play, "counts as lost");
        (void)ag_atlas_flush(play->atlas, NULL, NULL);
        assert_int_equal(ag_atlas_list_lost(play->atlas, NULL, 0), CELLS);

        assert_ok(tested->recover(play->atlas));
        game_fill_all(play);
        game_frame(play);
        assert_int_equal(game_visible(play), CELLS);
        game_end(play);
    }
}

GAME_TEST(array_is_there_before_its_pages, .device.layered = true)
{
    ag_sdl_gpu_page before = ag_sdl_gpu_get_page(sdl.helper, 1);
    assert_true(before.texture && before.id == 0);
    game_fill_all(play);
    game_frame(play);
    ag_sdl_gpu_page after = ag_sdl_gpu_get_page(sdl.helper, 1);
    assert_true(after.texture == before.texture && after.id != 0 && after.layer == 1);
    assert_null(ag_sdl_gpu_get_page(sdl.helper, MOST_PAGES).texture);
}

TEST(format_that_sdl_lacks_is_refused_by_name)
{
    game *play;
    assert_status(game_try_start((game_rules){.atlas.format = AG_FORMAT_ETC2_RGB8}, &play),
                  AG_UNSUPPORTED);
    assert_logged(play, "SDL_GPU has no format for ETC2_RGB8");
    game_end(play);
}

static void keep_texture(void *user, SDL_GPUTexture *texture)
{
    (void)user, (void)texture;
}

GAME_TEST(bad_descs_and_missing_functions_are_refused_with_the_cause)
{
    ag_sdl_gpu *helper;
#define ASSERT_REFUSED(change, status, cause)                                                      \
    do {                                                                                           \
        ag_sdl_gpu_desc desc = sdl.desc;                                                           \
        change;                                                                                    \
        assert_int_equal(ag_sdl_gpu_create(&desc, &helper), status);                               \
        assert_null(helper);                                                                       \
        assert_logged(play, cause);                                                                \
    } while (0)
    ASSERT_REFUSED(desc.flags = 0x80, AG_BAD_ARGUMENT, "flag");
    ASSERT_REFUSED(desc.reserved = 1, AG_BAD_ARGUMENT, "reserved");
    ASSERT_REFUSED(desc.device = NULL, AG_BAD_ARGUMENT, "device");
    ASSERT_REFUSED(desc.get_proc_address = NULL, AG_BAD_ARGUMENT, "get_proc_address");
    ASSERT_REFUSED(desc.destroy_texture = keep_texture, AG_BAD_ARGUMENT, "or neither");
    ASSERT_REFUSED(sdl.faults.missing = "SDL_QueryGPUFence", AG_UNSUPPORTED,
                   "SDL_QueryGPUFence is missing");
    assert_status(ag_sdl_gpu_create(NULL, &helper), AG_BAD_ARGUMENT);
    assert_status(ag_sdl_gpu_create(&sdl.desc, NULL), AG_BAD_ARGUMENT);
    assert_status(ag_sdl_gpu_poll(NULL), AG_BAD_ARGUMENT);
    assert_ok(ag_sdl_gpu_destroy(NULL));
}
