/* GL cannot hold commands back, so frames are drawn at once, each to a canvas of its own. It is
 * their fences that are held: the helper is told that none has passed until its frame finishes. */
#include "gl_device.h"

#include "cli/gpu/egl_context.h"

#include <pthread.h>
#include <stdatomic.h>

gl_state gl;

enum { MOST_FENCES = 4096 };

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
    struct {
        GLsync sync;
        uint64_t frame;
    } fences[MOST_FENCES]; /* those that have not passed, oldest first, in a ring */
    uint32_t fences_passed, fences_sent;
    uint64_t frame, finished_frame;
    atomic_uint complaints;
    uint8_t canvas[CANVAS_BYTES];
} self;

/* ---- Faults ---- */

static GLsync APIENTRY fence_sync(GLenum condition, GLbitfield flags)
{
    EXPECT(gl.calls.fences - self.fences_passed < MOST_FENCES);
    uint32_t place = gl.calls.fences++ % MOST_FENCES;
    self.fences[place].frame = self.frame;
    return self.fences[place].sync = glFenceSync(condition, flags);
}

static void APIENTRY get_sync(GLsync sync, GLenum name, GLsizei count, GLsizei *length,
                              GLint *value)
{
    EXPECT(name == GL_SYNC_STATUS && sync == self.fences[self.fences_passed % MOST_FENCES].sync);
    if (gl.faults.was_reset) {
        *value = GL_SIGNALED;
    } else if (self.fences[self.fences_passed % MOST_FENCES].frame > self.finished_frame) {
        *value = GL_UNSIGNALED;
    } else {
        self.fences_passed++;
        glClientWaitSync(sync, GL_SYNC_FLUSH_COMMANDS_BIT, UINT64_C(60000000000));
        glGetSynciv(sync, name, count, length, value);
    }
}

static GLboolean APIENTRY is_sync(GLsync sync)
{
    return !gl.faults.was_reset && glIsSync(sync);
}

static void APIENTRY flush_commands(void)
{
    gl.calls.flushes++;
    self.fences_sent = gl.calls.fences;
    glFlush();
}

static void APIENTRY wait_sync(GLsync sync, GLbitfield flags, GLuint64 timeout)
{
    gl.calls.waits++;
    gl.calls.waits_for_older_fences +=
        sync != self.fences[(gl.calls.fences - 1) % MOST_FENCES].sync;
    gl.calls.waits_for_unsent_fences += self.fences_sent != gl.calls.fences;
    glWaitSync(sync, flags, timeout);
}

static void APIENTRY delete_textures(GLsizei count, const GLuint *names)
{
    gl.calls.deletions++;
    glDeleteTextures(count, names);
}

static void APIENTRY delete_buffers(GLsizei count, const GLuint *names)
{
    gl.calls.deletions++;
    glDeleteBuffers(count, names);
}

static GLenum APIENTRY get_reset_status(void)
{
    return gl.faults.was_reset ? GL_UNKNOWN_CONTEXT_RESET : GL_NO_ERROR;
}

static const GLubyte *APIENTRY get_string(GLenum name)
{
    return gl.faults.version ? (const GLubyte *)gl.faults.version : glGetString(name);
}

static void APIENTRY store_texture(GLenum target, GLsizei levels, GLenum format, GLsizei width,
                                   GLsizei height)
{
    if (!gl.faults.no_storage)
        glTexStorage2D(target, levels, format, width, height);
}

static void *APIENTRY map_buffer(GLenum target, GLintptr offset, GLsizeiptr size, GLbitfield access)
{
    return gl.faults.no_mapping ? NULL : glMapBufferRange(target, offset, size, access);
}

static void APIENTRY copy_image(GLuint from, GLenum from_target, GLint from_level, GLint from_x,
                                GLint from_y, GLint from_z, GLuint to, GLenum target, GLint level,
                                GLint x, GLint y, GLint z, GLsizei width, GLsizei height,
                                GLsizei depth)
{
    if (!gl.faults.skip_copies)
        glCopyImageSubData(from, from_target, from_level, from_x, from_y, from_z, to, target, level,
                           x, y, z, width, height, depth);
}

static void *find_function(void *user, const char *name)
{
    typedef void (*any_function)(void);
    static const struct {
        const char *name;
        any_function function;
    } own[] = {
        {"glFenceSync", (any_function)fence_sync},
        {"glGetSynciv", (any_function)get_sync},
        {"glIsSync", (any_function)is_sync},
        {"glFlush", (any_function)flush_commands},
        {"glWaitSync", (any_function)wait_sync},
        {"glGetGraphicsResetStatus", (any_function)get_reset_status},
        {"glDeleteTextures", (any_function)delete_textures},
        {"glDeleteBuffers", (any_function)delete_buffers},
        {"glGetString", (any_function)get_string},
        {"glTexStorage2D", (any_function)store_texture},
        {"glMapBufferRange", (any_function)map_buffer},
        {"glCopyImageSubData", (any_function)copy_image},
    };
    (void)user;
    if (gl.faults.missing_function && strcmp(name, gl.faults.missing_function) == 0)
        return NULL;
    void *address = egl_find(&self.display, name);
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (strcmp(name, own[i].name) == 0)
            memcpy(&address, &own[i].function, sizeof address);
    return address;
}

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

static const char *start(egl_api api, bool validate)
{
    failure why;

    self.api = api;
    self.validate = validate;
    EGLContext first = egl_open(&self.display, api, &why);
    if (!first)
        return NULL;
    use_context(0);
    egl_destroy_context(&self.display, first);
    static char name[256];
    snprintf(name, sizeof name, "%s, %s", glGetString(GL_RENDERER), glGetString(GL_VERSION));
    return name;
}

static const char *start_gl(bool validate)
{
    return start(EGL_API_OPENGL_3_3, validate);
}

static const char *start_gles(bool validate)
{
    return start(EGL_API_OPENGL_ES_3_0, validate);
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

static void forget_history(void)
{
    gl.faults = (gl_faults){0};
    gl.calls = (gl_calls){0};
    self.fences_passed = self.fences_sent = 0;
}

static const ag_backend *open_helper(const device_options *options)
{
    forget_history();
    self.frame = self.finished_frame = 0;
    self.shared = options->shared;
    gl_renderer_reset(&use_context(0)->renderer);
    if (self.shared)
        gl_renderer_reset(&use_context(1)->renderer);
    gl.desc = (ag_gl_desc){
        .struct_size = sizeof gl.desc,
        .flags = (options->layered ? AG_GL_ARRAY : 0) | (options->shared ? AG_GL_SHARED : 0),
        .staging_bytes = options->staging_bytes,
        .copy_mode = options->copy_mode,
        .allocator = options->allocator,
        .logger = options->logger,
        .user = options->textures_left,
        .get_proc_address = find_function,
        .create_texture = options->textures_left ? create_page : NULL,
        .destroy_texture = options->textures_left ? destroy_page : NULL,
    };
    return ag_gl_create(&gl.desc, &gl.helper) == AG_OK ? ag_gl_backend(gl.helper) : NULL;
}

static void close_helper(void)
{
    TRY(ag_gl_destroy(gl.helper));
}

static ag_status flush(ag_atlas *atlas, uint64_t frame)
{
    self.frame = frame;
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
    self.finished_frame = frame;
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
    forget_history();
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

#define GL_DEVICE                                                                                  \
    .is_gpu = true, .has_fences = true, .stop = stop, .open = open_helper, .close = close_helper,  \
    .flush = flush, .draw = draw, .finish = finish, .lose_device = lose_device,                    \
    .recover = recover, .skip_copies = skip_copies, .texture_of_page = texture_of_page,            \
    .take_complaints = take_complaints

const test_device gl_device = {.name = "gl", .start = start_gl, GL_DEVICE};
const test_device gles_device = {.name = "gles", .start = start_gles, GL_DEVICE};
