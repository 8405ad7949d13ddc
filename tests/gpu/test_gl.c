#include "game.h"
#include "gl_device.h"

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

static void assert_state_survives(ag_format format, bool layered)
{
    game *play = game_start((game_rules){.device.layered = layered, .atlas.format = format});
    size_t count = COUNT_OF(settings) - (tested == &gles_device);
    GLuint textures[2], buffer;
    glGenTextures(2, textures);
    glGenBuffers(1, &buffer);
    glActiveTexture(GL_TEXTURE5);
    glBindTexture(GL_TEXTURE_2D, textures[0]);
    glBindTexture(GL_TEXTURE_2D_ARRAY, textures[1]);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    for (size_t i = 0; i < count; i++)
        glPixelStorei(settings[i].name, settings[i].odd);

    assert_ok(ag_atlas_destroy(play->atlas));
    assert_ok(ag_atlas_create(&play->rules.atlas, &play->atlas));
    game_fill_all(play);
    assert_ok(game_flush(play));
    assert_int_equal(get(GL_ACTIVE_TEXTURE), GL_TEXTURE5);
    assert_int_equal(get(GL_TEXTURE_BINDING_2D), textures[0]);
    assert_int_equal(get(GL_TEXTURE_BINDING_2D_ARRAY), textures[1]);
    assert_int_equal(get(GL_PIXEL_UNPACK_BUFFER_BINDING), buffer);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(get(settings[i].name), settings[i].odd);
        glPixelStorei(settings[i].name, settings[i].usual);
    }
    assert_int_equal(gl.calls.flushes, 0);
    glDeleteTextures(2, textures);
    glDeleteBuffers(1, &buffer);
    game_draw(play);
    game_end(play);
}

TEST(state_of_the_host_is_neither_changed_nor_relied_on)
{
    assert_state_survives(AG_FORMAT_RGBA16F, false);
    assert_state_survives(AG_FORMAT_R8, true);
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

static void assert_context_is_refused(gl_faults faults, const char *cause)
{
    game *play = game_start((game_rules){0});
    assert_ok(ag_atlas_destroy(play->atlas));
    gl.faults = faults;
    assert_status(ag_atlas_create(&play->rules.atlas, &play->atlas), AG_UNSUPPORTED);
    assert_logged(play, cause);
    game_end(play);
}

TEST(old_contexts_are_refused_with_the_cause)
{
    assert_context_is_refused((gl_faults){.version = "2.1 Metal - 76.3"}, "context is 2.1 Metal");
    assert_context_is_refused((gl_faults){.version = "OpenGL ES 2.0 V@1"}, "is OpenGL ES 2.0");
    assert_context_is_refused((gl_faults){.missing_function = "glTexStorage3D"}, "glTexStorage3D");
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
