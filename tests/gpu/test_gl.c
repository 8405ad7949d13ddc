#include "game.h"
#include "gl_device.h"

/* After Khronos's header, a constant or a type that differs from it does not compile. */
#include "backend/gl/api.h"

#define SAME_TYPE(result, name, ...)                                                               \
    _Static_assert(_Generic(&gl##name, ag_gl##name : true, default : false), #name);
AG_GL_FUNCTIONS(SAME_TYPE)

GAME_TEST(debug_output_is_on_and_the_hosts_error_is_left_for_it)
{
    gl.expects_complaints = true;
    glEnable(GL_RED);
    gl.expects_complaints = false;
    assert_int_equal(tested->take_complaints(), 1);
    game_fill_all(play);
    game_frame(play);
    assert_int_equal(glGetError(), GL_INVALID_ENUM);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

static const struct setting {
    GLenum name;
    GLint odd, usual;
} settings[] = {
    {GL_UNPACK_ALIGNMENT, 8, 4},
    {GL_UNPACK_ROW_LENGTH, 100, 0},
    {GL_UNPACK_IMAGE_HEIGHT, 100, 0},
    {GL_UNPACK_SKIP_PIXELS, 4, 0},
    {GL_UNPACK_SKIP_ROWS, 4, 0},
    {GL_UNPACK_SKIP_IMAGES, 1, 0},
    {GL_UNPACK_SWAP_BYTES, GL_TRUE, GL_FALSE}, /* not in OpenGL ES */
};

static GLint get(GLenum name)
{
    GLint value;
    glGetIntegerv(name, &value);
    return value;
}

static size_t setting_count(void)
{
    return COUNT_OF(settings) - gl.profile->is_es;
}

static GLenum last_unit(void)
{
    return GL_TEXTURE0 + (GLenum)get(GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS) - 1;
}

typedef struct host_objects {
    GLuint textures[2], buffer, framebuffer;
} host_objects;

/* The textures are bound both to the active unit and to the one that the helper works on. */
static host_objects set_odd_state(void)
{
    host_objects made;
    glGenTextures(2, made.textures);
    glGenBuffers(1, &made.buffer);
    glGenFramebuffers(1, &made.framebuffer);
    for (int i = 0; i < 2; i++) {
        glActiveTexture(i ? GL_TEXTURE5 : last_unit());
        glBindTexture(GL_TEXTURE_2D, made.textures[0]);
        glBindTexture(GL_TEXTURE_2D_ARRAY, made.textures[1]);
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, made.buffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, made.framebuffer);
    for (size_t i = 0; i < setting_count(); i++)
        glPixelStorei(settings[i].name, settings[i].odd);
    glScissor(0, 0, 0, 0);
    glEnable(GL_SCISSOR_TEST);
    glEnable(GL_RASTERIZER_DISCARD);
    if (!gl.profile->is_es)
        glEnable(GL_FRAMEBUFFER_SRGB);
    return made;
}

static void set_usual_state(const host_objects *made)
{
    for (size_t i = 0; i < setting_count(); i++)
        glPixelStorei(settings[i].name, settings[i].usual);
    glDisable(GL_SCISSOR_TEST);
    glDisable(GL_RASTERIZER_DISCARD);
    if (!gl.profile->is_es)
        glDisable(GL_FRAMEBUFFER_SRGB);
    glDeleteTextures(2, made->textures);
    glDeleteBuffers(1, &made->buffer);
    glDeleteFramebuffers(1, &made->framebuffer);
}

static void assert_state_is_odd(const host_objects *made)
{
    assert_int_equal(get(GL_ACTIVE_TEXTURE), GL_TEXTURE5);
    for (int i = 0; i < 2; i++) {
        glActiveTexture(i ? GL_TEXTURE5 : last_unit());
        assert_int_equal(get(GL_TEXTURE_BINDING_2D), made->textures[0]);
        assert_int_equal(get(GL_TEXTURE_BINDING_2D_ARRAY), made->textures[1]);
    }
    assert_int_equal(get(GL_PIXEL_UNPACK_BUFFER_BINDING), made->buffer);
    assert_int_equal(get(GL_READ_FRAMEBUFFER_BINDING), made->framebuffer);
    for (size_t i = 0; i < setting_count(); i++)
        assert_int_equal(get(settings[i].name), settings[i].odd);
}

/* With the same back end, which looks at the context anew. */
static ag_status recreate_atlas(game *play)
{
    assert_ok(ag_atlas_destroy(play->atlas));
    return ag_atlas_create(&play->rules.atlas, &play->atlas);
}

/* Every flush, of uploads and then of moves, finds odd state. */
static void play_under_odd_state(game *play, void (*check)(const host_objects *made))
{
    for (int frame = 0; game_stats(play).sprites_moved == 0; frame++) {
        assert_true(frame < 40);
        if (frame == 0)
            game_fill_all(play);
        else if (frame == 1)
            game_churn(play, 3 * CELLS / 4, 0);
        else if (frame == 2)
            assert_ok(ag_atlas_compact(play->atlas, NULL));
        game_finish_frames(play);
        host_objects made = set_odd_state();
        uint32_t fences = gl.calls.fences;
        assert_ok(game_flush(play));
        if (gl.calls.fences > fences)
            check(&made);
        set_usual_state(&made);
        game_draw(play);
    }
    assert_int_equal(gl.calls.flushes, 0);
}

static void assert_state_survives(ag_format format, uint32_t flags, bool layered)
{
    game *play = game_start(
        (game_rules){.device.layered = layered, .atlas = {.flags = flags, .format = format}});
    host_objects made = set_odd_state();
    assert_ok(recreate_atlas(play));
    assert_state_is_odd(&made);
    set_usual_state(&made);
    play_under_odd_state(play, assert_state_is_odd);
    game_end(play);
}

TEST(state_of_the_host_is_neither_changed_nor_relied_on)
{
    assert_state_survives(gl.profile->draws_to_floats ? AG_FORMAT_RGBA16F : AG_FORMAT_RG8, 0,
                          false);
    assert_state_survives(AG_FORMAT_R8, 0, true);
    assert_state_survives(AG_FORMAT_RGBA8, AG_ATLAS_SRGB, false);
}

static void assert_state_is_initial(const host_objects *made)
{
    assert_int_equal(get(GL_ACTIVE_TEXTURE), GL_TEXTURE0);
    assert_int_equal(get(GL_PIXEL_UNPACK_BUFFER_BINDING), 0);
    for (size_t i = 0; i < setting_count(); i++)
        assert_int_equal(get(settings[i].name), settings[i].usual);
    glActiveTexture(GL_TEXTURE5);
    assert_int_equal(get(GL_TEXTURE_BINDING_2D), made->textures[0]);
    glActiveTexture(last_unit());
    assert_int_equal(get(GL_TEXTURE_BINDING_2D), 0);
}

TEST(flush_asks_for_no_state_that_the_host_does_not_need_kept)
{
    for (int discards = 0; discards < 2; discards++) {
        gl.more_flags = discards ? AG_GL_DISCARD_STATE : 0;
        game *play = game_start((game_rules){.atlas.format = AG_FORMAT_R8});
        gl.calls.state_queries = 0;
        play_under_odd_state(play, discards ? assert_state_is_initial : assert_state_is_odd);
        assert_int_equal(gl.calls.state_queries == 0, discards);
        game_end(play);
    }
}

GAME_TEST(objects_that_another_context_has_deleted_are_not_bound_again, .device.shared = true)
{
    gl_take_turn(1);
    host_objects made = set_odd_state();
    gl_take_turn(0);
    glDeleteTextures(2, made.textures);
    glDeleteBuffers(1, &made.buffer);
    game_fill_all(play);
    assert_ok(game_flush(play));
    assert_int_equal(glGetError(), GL_NO_ERROR);
    assert_int_equal(get(GL_TEXTURE_BINDING_2D), made.textures[0]); /* the host may still draw it */

    glBindTexture(GL_TEXTURE_2D, 0);
    glBindTexture(GL_TEXTURE_2D_ARRAY, 0);
    set_usual_state(&(host_objects){.framebuffer = made.framebuffer});
    game_draw(play);
}

TEST(contexts_on_two_threads_take_turns_to_flush_and_to_draw)
{
    for (int layered = 0; layered < 2; layered++) {
        game *play = game_start((game_rules){.device = {.shared = true, .layered = layered}});
        game_battle(play, 18, 0);
        assert_true(game_stats(play).sprites_moved > 0);
        /* A software driver copies at once, so its pixels would not show these faults. */
        assert_true(gl.calls.waits >= play->drawn);
        assert_int_equal(gl.calls.waits_for_older_fences, 0);
        assert_int_equal(gl.calls.waits_for_unsent_fences, 0);
        assert_true(gl.calls.copies > 0);
        assert_int_equal(gl.calls.copies_without_binding, 0);
        game_end(play);
    }
}

TEST(host_can_report_that_its_context_is_gone)
{
    uint32_t left = MOST_PAGES;
    game *play = game_start((game_rules){.device = {.textures_left = &left}});
    game_fill_all(play);
    assert_ok(game_flush(play));
    ag_gl_device_lost(gl.helper);
    assert_status(ag_gl_poll(gl.helper), AG_DEVICE_LOST);
    assert_ok(tested->recover(play->atlas));
    assert_int_equal(left, MOST_PAGES);
    assert_int_equal(ag_atlas_list_lost(play->atlas, NULL, 0), CELLS);
    game_fill_all(play);
    game_frame(play);
    game_end(play);
}

GAME_TEST(reset_is_noticed_without_taking_the_notice_from_the_host)
{
    game_fill_all(play);
    game_frame(play);
    assert_status(ag_gl_poll(gl.helper), AG_PENDING);
    gl.faults.was_reset = true;
    assert_status(ag_gl_poll(gl.helper), AG_DEVICE_LOST);
    assert_int_equal(gl.calls.reset_queries, 0);
    game_finish_frames(play);
    assert_ok(tested->recover(play->atlas));
}

static ag_copy_mode mode_in_use(void)
{
    return ag_gl_backend(gl.helper)->copy_mode;
}

static ag_copy_mode expected_mode(ag_format format)
{
    if (gl.profile->copies_images)
        return format >= AG_FORMAT_ETC2_RGB8 ? AG_COPY_THROUGH_SCRATCH : AG_COPY_WITHIN_PAGE;
    if (format > AG_FORMAT_RGBA16F || (format == AG_FORMAT_RGBA16F && !gl.profile->draws_to_floats))
        return AG_COPY_NEVER;
    return AG_COPY_THROUGH_SCRATCH;
}

TEST(each_format_is_copied_in_the_best_way_that_the_context_offers)
{
    for (ag_format format = 0; ag_format_block(format).bytes; format++) {
        game *play;
        if (game_try_start((game_rules){.atlas.format = format}, &play) == AG_OK)
            assert_int_equal(mode_in_use(), expected_mode(format));
        else
            assert_logged(play, "which the context lacks");
        game_end(play);
    }
}

static void move_within_one_page(game *play)
{
    play->may_miss = true;
    game_fill_all(play);
    for (int i = 0; i < 12; i++) {
        (void)game_flush(play);
        game_draw(play);
        game_churn(play, 6, 80);
    }
    (void)game_flush(play);
    game_draw(play);
    game_compact(play);
}

TEST(no_copy_stays_within_an_image_that_is_emulated_or_in_a_framebuffer)
{
    static const ag_format formats[] = {AG_FORMAT_RGBA8, AG_FORMAT_ETC2_RGB8, AG_FORMAT_ASTC_4X4};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        ag_copy_mode mode = expected_mode(formats[i]);
        game *play = game_start(
            (game_rules){.atlas = {.format = formats[i], .page_width = 160, .max_pages = 1}});
        move_within_one_page(play);
        assert_int_equal(gl.calls.copies > 0, mode != AG_COPY_NEVER);
        assert_int_equal(gl.calls.copies_within_an_image > 0, mode == AG_COPY_WITHIN_PAGE);
        game_end(play);
    }
}

GAME_TEST(etc2_needs_no_scratch_page_on_a_phone, .atlas.format = AG_FORMAT_ETC2_RGBA8)
{
    gl.faults.hidden_extensions = "GL_EXT_texture_compression_s3tc ";
    assert_ok(recreate_atlas(play));
    assert_int_equal(mode_in_use() == AG_COPY_WITHIN_PAGE,
                     gl.profile->is_es && gl.profile->copies_images);
}

static void take_away_copy_image(void)
{
    gl.faults.version = gl.profile->is_es ? "OpenGL ES 3.0" : "4.1";
    gl.faults.hidden_extensions = "GL_ARB_copy_image GL_OES_copy_image GL_EXT_copy_image ";
}

GAME_TEST(format_that_cannot_be_copied_is_drawn_without_compaction_and_says_so,
          .atlas.format = AG_FORMAT_ETC2_RGB8)
{
    take_away_copy_image();
    assert_ok(recreate_atlas(play));
    assert_logged(play, "ETC2_RGB8 cannot be copied");
    assert_int_equal(mode_in_use(), AG_COPY_NEVER);
    game_battle(play, 6, 0);
    game_compact(play);
    assert_true(play->checked_pixels > 0);
    assert_int_equal(gl.calls.copies, 0);

    static const uint8_t block[8];
    ag_sprite_desc desc = {.struct_size = sizeof desc, .width = 4, .height = 4, .texture = 1};
    assert_status(ag_atlas_add(play->atlas, &desc, NULL, NULL), AG_UNSUPPORTED);
    desc = (ag_sprite_desc){sizeof desc, AG_SPRITE_PATCH, 4, 4, .pixels = block};
    game_fill(play, 0);
    assert_status(ag_atlas_update(play->atlas, play->cells[0].sprite, &desc, NULL), AG_UNSUPPORTED);
    game_finish_frames(play);
    play->rules.atlas.flags |= AG_ATLAS_ONE_GROWING_PAGE;
    assert_status(recreate_atlas(play), AG_UNSUPPORTED);
}

GAME_TEST(copy_that_the_context_cannot_make_fails_and_is_not_drawn_wrong,
          .atlas = {.flags = AG_ATLAS_NO_COMPACTION, .format = AG_FORMAT_ETC2_RGB8})
{
    ag_backend unaware = *ag_gl_backend(gl.helper);
    unaware.copy_mode = AG_COPY_WITHIN_PAGE;
    play->rules.atlas.backend = &unaware;
    take_away_copy_image();
    assert_ok(recreate_atlas(play));
    game_battle(play, 2, 0);
    ag_serial serial;
    assert_ok(ag_atlas_compact(play->atlas, &serial));
    for (int i = 0; i < 40 && ag_atlas_wait(play->atlas, serial, 0) == AG_PENDING; i++)
        game_frame(play);
    assert_status(ag_atlas_wait(play->atlas, serial, 0), AG_COPY_FAILED);
    assert_logged(play, "cannot copy");
    assert_int_equal(gl.calls.copies, 0);
    game_frame(play);
}

TEST(webgl_uploads_without_mapping_and_whatever_its_own_settings_are)
{
    for (int layered = 0; layered < 2; layered++) {
        game *play = game_start((game_rules){.device.layered = layered, .atlas.levels = 2});
        gl.faults.is_webgl = true;
        gl.webgl_flips = gl.webgl_premultiplies = true;
        assert_ok(recreate_atlas(play));
        game_battle(play, 12, 0);
        assert_true(game_stats(play).sprites_moved > 0);
        assert_int_equal(gl.calls.copies_within_an_image, 0);
        assert_true(gl.webgl_flips && gl.webgl_premultiplies);
        gl.webgl_flips = gl.webgl_premultiplies = false;
        game_end(play);
    }
}

static void assert_upload_fails(gl_faults faults, const char *cause)
{
    game *play = game_start((game_rules){0});
    gl.faults = faults;
    game_fill(play, 0);
    assert_status(game_flush(play), AG_COPY_FAILED);
    assert_logged(play, cause);
    game_draw(play);
    gl.faults = (gl_faults){0};
    game_fill(play, 0);
    game_frame(play);
    game_end(play);
}

TEST(texture_or_staging_without_memory_fails_its_sprite)
{
    assert_upload_fails((gl_faults){.no_storage = true}, "no storage");
    assert_upload_fails((gl_faults){.no_mapping = true}, "could not be mapped");
}

static void assert_is_refused(game_rules rules, gl_faults faults, const char *cause)
{
    game *play = game_start(rules);
    gl.faults = faults;
    assert_status(recreate_atlas(play), AG_UNSUPPORTED);
    assert_logged(play, cause);
    game_end(play);
}

TEST(old_contexts_are_refused_with_the_cause)
{
    const game_rules any = {0};
    assert_is_refused(any, (gl_faults){.version = "3.2 Metal - 76.3"}, "context is 3.2 Metal");
    assert_is_refused(any, (gl_faults){.version = "OpenGL ES 2.0 V@1"}, "is OpenGL ES 2.0");
    assert_is_refused(any, (gl_faults){.version = "OpenGL ES 2.0 (WebGL 1.0)"}, "(WebGL 1.0)");
    assert_is_refused(any, (gl_faults){.missing_function = "glGetStringi"}, "glGetStringi");
    assert_is_refused(any, (gl_faults){.missing_function = "glUnmapBuffer"}, "glUnmapBuffer");
}

TEST(what_webgl_lacks_is_refused_by_name)
{
    const gl_faults webgl = {.is_webgl = true};
    assert_is_refused((game_rules){.device.shared = true}, webgl, "AG_GL_SHARED");
    assert_is_refused((game_rules){.atlas.format = AG_FORMAT_BGRA8}, webgl, "not have BGRA8");
    assert_is_refused((game_rules){.atlas.format = AG_FORMAT_ETC2_RGB8}, webgl,
                      "WEBGL_compressed_texture_etc");
}

GAME_TEST(bad_descs_are_refused_with_the_cause)
{
    ag_gl *helper;
    ag_gl_desc desc = gl.desc;
    desc.get_proc_address = NULL;
    assert_status(ag_gl_create(&desc, &helper), AG_BAD_ARGUMENT);
    assert_logged(play, "get_proc_address");
    desc.flags = 0x80;
    assert_status(ag_gl_create(&desc, &helper), AG_BAD_ARGUMENT);
    assert_logged(play, "flag");
    assert_null(helper);
    assert_status(ag_gl_create(NULL, &helper), AG_BAD_ARGUMENT);
    assert_status(ag_gl_create(&gl.desc, NULL), AG_BAD_ARGUMENT);
    assert_ok(ag_gl_destroy(NULL));
    assert_status(ag_gl_destroy(gl.helper), AG_BUSY);
}
