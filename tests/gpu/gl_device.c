/* GL cannot hold commands back, so frames are drawn at once, each to a canvas of its own. It is
 * their fences that are held: the helper is told that none has passed until its frame finishes. */
#include "gl_device.h"

#include "cli/gpu/egl_context.h"

#include <pthread.h>
#include <stdatomic.h>

gl_state gl;

typedef struct context {
    EGLContext handle;
    gl_renderer renderer;
    GLuint framebuffers[FRAMES_IN_FLIGHT];
} context;

static struct {
    egl_api api;
    bool validate;
    egl_display display;
    context contexts[2]; /* with `shared`, they take turns to flush, and the other draws */
    bool shared;
    atomic_uint complaints;
    uint8_t canvas[CANVAS_BYTES];
} self;

/* ---- Contexts ---- */

static void APIENTRY complain(GLenum source, GLenum type, GLuint id, GLenum severity,
                              GLsizei length, const GLchar *message, const void *user)
{
    (void)source, (void)id, (void)length, (void)user;
    /* Drivers also narrate, and give advice on speed. */
    if (severity == GL_DEBUG_SEVERITY_NOTIFICATION || type == GL_DEBUG_TYPE_PERFORMANCE)
        return;
    if (!gl.expects_complaints)
        fprintf(stderr, "KHR_debug: %s\n", message);
    self.complaints++;
}

static void create_context(context *made, EGLContext share)
{
    made->handle = egl_create_context(&self.display, self.api, share, self.validate);
    EXPECT(made->handle && egl_make_current(&self.display, made->handle));
    if (self.validate) {
        glDebugMessageCallback(complain, NULL);
        glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    }
    gl_renderer_create(&made->renderer);
    glGenFramebuffers(FRAMES_IN_FLIGHT, made->framebuffers);
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        GLuint canvas;
        glGenRenderbuffers(1, &canvas);
        glBindRenderbuffer(GL_RENDERBUFFER, canvas);
        glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, SIDE, SIDE);
        glBindFramebuffer(GL_FRAMEBUFFER, made->framebuffers[i]);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, canvas);
    }
    glViewport(0, 0, SIDE, SIDE);
}

static context *use_context(uint64_t turn)
{
    context *chosen = &self.contexts[self.shared ? turn % 2 : 0];
    if (chosen->handle)
        EXPECT(egl_make_current(&self.display, chosen->handle));
    else
        create_context(chosen, self.contexts[0].handle);
    return chosen;
}

void gl_take_turn(uint64_t turn)
{
    use_context(turn);
}

/* Mesa goes on offering the extensions of later versions, unless it is told to drop each. */
static void limit_mesa_to(const gl_profile *profile)
{
    char list[512] = "";
    for (const char *name = profile->hidden_extensions; *name; name = strchr(name, ' ') + 1)
        snprintf(list + strlen(list), sizeof list - strlen(list), "-%.*s ", (int)strcspn(name, " "),
                 name);
    setenv("MESA_EXTENSION_OVERRIDE", list, true);
    setenv(profile->is_es ? "MESA_GLES_VERSION_OVERRIDE" : "MESA_GL_VERSION_OVERRIDE",
           profile->version, true);
}

static const char *start(const gl_profile *profile, bool validate)
{
    failure why;
    gl.profile = profile;
    self.api = profile->is_es ? EGL_API_OPENGL_ES_3_0 : EGL_API_OPENGL_3_3;
    self.validate = validate;
    if (profile->version)
        limit_mesa_to(profile);
    EGLContext first = egl_open(&self.display, self.api, &why);
    if (!first)
        return NULL;
    const char *version = (const char *)glGetString(GL_VERSION);
    version += strcspn(version, "0123456789");
    if (profile->version ? strncmp(version, profile->version, 3) != 0
                         : strncmp(version, profile->is_es ? "3.2" : "4.3", 3) < 0)
        return NULL;
    use_context(0);
    egl_destroy_context(&self.display, first);
    static char name[256];
    snprintf(name, sizeof name, "%s, %s", glGetString(GL_RENDERER), glGetString(GL_VERSION));
    return name;
}

static void destroy_contexts(void)
{
    egl_make_current(&self.display, NULL);
    for (int i = 0; i < 2; i++) {
        if (self.contexts[i].handle)
            egl_destroy_context(&self.display, self.contexts[i].handle);
        self.contexts[i].handle = NULL;
    }
}

static void stop(void)
{
    destroy_contexts();
    egl_close(&self.display);
}

/* ---- The back end ---- */

static uint32_t create_page(void *user, const ag_gl_storage *storage)
{
    uint32_t *left = user, texture;
    if (!*left)
        return 0;
    --*left;
    GLsizei levels = (GLsizei)storage->levels, layers = (GLsizei)storage->layers;
    GLsizei width = (GLsizei)storage->width, height = (GLsizei)storage->height;
    glGenTextures(1, &texture);
    glBindTexture(storage->target, texture);
    if (storage->target == GL_TEXTURE_2D)
        glTexStorage2D(storage->target, levels, storage->internal_format, width, height);
    else
        glTexStorage3D(storage->target, levels, storage->internal_format, width, height, layers);
    return texture;
}

static void destroy_page(void *user, uint32_t texture, bool lost)
{
    ++*(uint32_t *)user;
    if (!lost)
        glDeleteTextures(1, &texture);
}

static void *find_function(void *user, const char *name)
{
    (void)user;
    return gl_spy_on(name, egl_find(&self.display, name));
}

static const ag_backend *open_helper(const device_options *options)
{
    gl_spy_forget();
    gl.frame = gl.finished_frame = 0;
    self.shared = options->shared;
    gl_renderer_reset(&use_context(0)->renderer);
    if (self.shared)
        gl_renderer_reset(&use_context(1)->renderer);
    gl.desc = (ag_gl_desc){
        .struct_size = sizeof gl.desc,
        .flags = (options->layered ? AG_GL_ARRAY : 0) | (options->shared ? AG_GL_SHARED : 0) |
                 gl.more_flags,
        .staging_bytes = options->staging_bytes,
        .copy_mode = options->copy_mode,
        .allocator = options->allocator,
        .logger = options->logger,
        .user = options->textures_left,
        .get_proc_address = find_function,
        .create_texture = options->textures_left ? create_page : NULL,
        .destroy_texture = options->textures_left ? destroy_page : NULL,
    };
    gl.more_flags = 0;
    return ag_gl_create(&gl.desc, &gl.helper) == AG_OK ? ag_gl_backend(gl.helper) : NULL;
}

static void close_helper(void)
{
    TRY(ag_gl_destroy(gl.helper));
}

static ag_status flush(ag_atlas *atlas, uint64_t frame)
{
    gl.frame = frame;
    use_context(frame);
    ag_status status = ag_atlas_flush(atlas, NULL, NULL);
    return ag_gl_poll(gl.helper) == AG_DEVICE_LOST ? AG_DEVICE_LOST : status;
}

static void draw_here(const scene *drawn)
{
    context *drawing = use_context(drawn->frame + 1);
    ag_gl_sync(gl.helper);
    glBindFramebuffer(GL_FRAMEBUFFER, drawing->framebuffers[drawn->frame % FRAMES_IN_FLIGHT]);
    glClear(GL_COLOR_BUFFER_BIT);
    gl_renderer_draw(&drawing->renderer, gl.helper, drawn);
}

static void *draw_and_let_go(void *drawn)
{
    draw_here(drawn);
    EXPECT(egl_make_current(&self.display, NULL));
    return NULL;
}

/* The second context draws on a thread of its own: switching would flush the first. */
static void draw(const scene *drawn)
{
    pthread_t thread;
    if (!self.shared)
        draw_here(drawn);
    else
        EXPECT(pthread_create(&thread, NULL, draw_and_let_go, (void *)drawn) == 0 &&
               pthread_join(thread, NULL) == 0);
}

static const uint8_t *finish(uint64_t frame)
{
    glBindFramebuffer(GL_FRAMEBUFFER,
                      use_context(frame + 1)->framebuffers[frame % FRAMES_IN_FLIGHT]);
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, self.canvas);
    gl.finished_frame = frame;
    (void)ag_gl_poll(gl.helper);
    return self.canvas;
}

static void lose_device(ag_atlas *atlas)
{
    (void)atlas;
    gl.faults.was_reset = true;
}

static ag_status recover(ag_atlas *atlas)
{
    destroy_contexts();
    gl_spy_forget();
    use_context(0);
    ag_status status = ag_atlas_recover(atlas, ag_gl_backend(gl.helper));
    EXPECT(gl.calls.deletions == 0); /* the old names may be the host's now */
    return status;
}

static void skip_copies(void)
{
    gl.faults.skip_copies = true;
}

static uint32_t take_complaints(void)
{
    return atomic_exchange(&self.complaints, 0);
}

static uint64_t texture_of_page(uint32_t index)
{
    return ag_gl_get_page(gl.helper, index).texture;
}

/* After the name come the members of its gl_profile. */
#define GL_DEVICE(title, ...)                                                                      \
    static const char *start_##title(bool validate)                                                \
    {                                                                                              \
        static const gl_profile profile = {__VA_ARGS__};                                           \
        return start(&profile, validate);                                                          \
    }                                                                                              \
    const test_device title##_device = {.name = #title,                                            \
                                        .start = start_##title,                                    \
                                        .is_gpu = true,                                            \
                                        .has_fences = true,                                        \
                                        .stop = stop,                                              \
                                        .open = open_helper,                                       \
                                        .close = close_helper,                                     \
                                        .flush = flush,                                            \
                                        .draw = draw,                                              \
                                        .finish = finish,                                          \
                                        .lose_device = lose_device,                                \
                                        .recover = recover,                                        \
                                        .skip_copies = skip_copies,                                \
                                        .texture_of_page = texture_of_page,                        \
                                        .take_complaints = take_complaints}

GL_DEVICE(gl, .copies_images = true, .draws_to_floats = true);
GL_DEVICE(gles, .is_es = true, .copies_images = true, .draws_to_floats = true);
GL_DEVICE(gl33, .version = "3.3", .draws_to_floats = true,
          .hidden_extensions = "GL_ARB_copy_image GL_NV_copy_image GL_ARB_texture_storage "
                               "GL_ARB_compressed_texture_pixel_storage "
                               "GL_ARB_shader_storage_buffer_object ");
GL_DEVICE(gles30, .is_es = true, .version = "3.0",
          .hidden_extensions = "GL_OES_copy_image GL_EXT_copy_image GL_EXT_color_buffer_float "
                               "GL_EXT_color_buffer_half_float ");
GL_DEVICE(gles31, .is_es = true, .version = "3.1", .copies_images = true, .draws_to_floats = true,
          .hidden_extensions = "");
