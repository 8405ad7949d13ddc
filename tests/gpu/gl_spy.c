/* Stands between the GL helper and the driver: it holds fences back, plants faults, and counts what
 * a software driver's pixels would not show. */
#include "gl_device.h"

enum { MOST_FENCES = 4096, MOST_BINDINGS = 1024 };

typedef struct image {
    GLuint texture;
    GLint level, layer;
} image;

static struct {
    struct {
        GLsync sync;
        uint64_t frame;
    } fences[MOST_FENCES]; /* those that have not passed, oldest first, in a ring */
    uint32_t fences_passed, fences_sent;
    GLuint bound[MOST_BINDINGS]; /* or attached, since the last fence */
    uint32_t bound_count;
    GLuint last_bound;
    image attached;
} self;

/* ---- Fences ---- */

static GLsync APIENTRY fence_sync(GLenum condition, GLbitfield flags)
{
    EXPECT(gl.calls.fences - self.fences_passed < MOST_FENCES);
    self.bound_count = 0;
    uint32_t place = gl.calls.fences++ % MOST_FENCES;
    self.fences[place].frame = gl.frame;
    return self.fences[place].sync = glFenceSync(condition, flags);
}

static void APIENTRY get_sync(GLsync sync, GLenum name, GLsizei count, GLsizei *length,
                              GLint *value)
{
    EXPECT(name == GL_SYNC_STATUS && sync == self.fences[self.fences_passed % MOST_FENCES].sync);
    if (gl.faults.was_reset) {
        *value = GL_SIGNALED;
    } else if (self.fences[self.fences_passed % MOST_FENCES].frame > gl.finished_frame) {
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

/* ---- What the context says of itself ---- */

static GLenum APIENTRY get_reset_status(void)
{
    gl.calls.reset_queries++;
    return gl.faults.was_reset ? GL_UNKNOWN_CONTEXT_RESET : GL_NO_ERROR;
}

static const GLubyte *APIENTRY get_string(GLenum name)
{
    if (gl.faults.is_webgl)
        return (const GLubyte *)"OpenGL ES 3.0 (WebGL 2.0 (OpenGL ES 3.0 Chromium))";
    return gl.faults.version ? (const GLubyte *)gl.faults.version : glGetString(name);
}

static bool is_listed(const char *list, const char *name)
{
    char word[128];
    snprintf(word, sizeof word, "%s ", name);
    return list && strstr(list, word);
}

static bool is_hidden(const char *extension)
{
    return is_listed(gl.profile->hidden_extensions, extension) ||
           is_listed(gl.faults.hidden_extensions, extension);
}

static const GLubyte *APIENTRY get_extension(GLenum name, GLuint index)
{
    const GLubyte *real = glGetStringi(name, index);
    bool hides = gl.faults.is_webgl || is_hidden((const char *)real);
    return hides ? (const GLubyte *)"GL_hidden" : real;
}

static GLint *webgl_setting(GLenum name)
{
    if (!gl.faults.is_webgl)
        return NULL;
    return name == 0x9240 ? &gl.webgl_flips : name == 0x9241 ? &gl.webgl_premultiplies : NULL;
}

static void APIENTRY get_integer(GLenum name, GLint *value)
{
    gl.calls.state_queries++;
    if (webgl_setting(name))
        *value = *webgl_setting(name);
    else
        glGetIntegerv(name, value);
}

static void APIENTRY store_setting(GLenum name, GLint value)
{
    if (webgl_setting(name))
        *webgl_setting(name) = value;
    else
        glPixelStorei(name, value);
}

/* ---- Objects ---- */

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

static void APIENTRY define_level(GLenum target, GLint level, GLint format, GLsizei width,
                                  GLsizei height, GLint border, GLenum channels, GLenum type,
                                  const void *pixels)
{
    if (!gl.faults.no_storage)
        glTexImage2D(target, level, format, width, height, border, channels, type, pixels);
}

/* ---- Transfers ---- */

static bool was_bound(GLuint texture)
{
    for (uint32_t i = 0; i < self.bound_count; i++)
        if (self.bound[i] == texture)
            return true;
    return false;
}

static void note_binding(GLuint texture)
{
    EXPECT(self.bound_count < MOST_BINDINGS);
    if (!was_bound(texture))
        self.bound[self.bound_count++] = texture;
}

static void APIENTRY bind_texture(GLenum target, GLuint texture)
{
    note_binding(self.last_bound = texture);
    glBindTexture(target, texture);
}

static void APIENTRY attach_2d(GLenum target, GLenum point, GLenum kind, GLuint texture,
                               GLint level)
{
    note_binding(texture);
    self.attached = (image){texture, level, 0};
    glFramebufferTexture2D(target, point, kind, texture, level);
}

static void APIENTRY attach_layer(GLenum target, GLenum point, GLuint texture, GLint level,
                                  GLint layer)
{
    note_binding(texture);
    self.attached = (image){texture, level, layer};
    glFramebufferTextureLayer(target, point, texture, level, layer);
}

static void APIENTRY upload(GLenum target, GLint level, GLint x, GLint y, GLsizei width,
                            GLsizei height, GLenum channels, GLenum type, const void *pixels)
{
    EXPECT(!gl.webgl_flips && !gl.webgl_premultiplies);
    glTexSubImage2D(target, level, x, y, width, height, channels, type, pixels);
}

/* Returns whether the copy is to run. */
static bool note_copy(image from, image to)
{
    gl.calls.copies++;
    gl.calls.copies_within_an_image += memcmp(&from, &to, sizeof from) == 0;
    gl.calls.copies_without_binding += !was_bound(from.texture) || !was_bound(to.texture);
    return !gl.faults.skip_copies;
}

/* Mesa lets a feedback loop pass, but a browser does not. */
static bool note_copy_from_framebuffer(image to)
{
    EXPECT(memcmp(&self.attached, &to, sizeof to) != 0);
    return note_copy(self.attached, to);
}

static void APIENTRY copy_image(GLuint from, GLenum from_target, GLint from_level, GLint from_x,
                                GLint from_y, GLint from_z, GLuint to, GLenum target, GLint level,
                                GLint x, GLint y, GLint z, GLsizei width, GLsizei height,
                                GLsizei depth)
{
    if (note_copy((image){from, from_level, from_z}, (image){to, level, z}))
        glCopyImageSubData(from, from_target, from_level, from_x, from_y, from_z, to, target, level,
                           x, y, z, width, height, depth);
}

static void APIENTRY copy_2d(GLenum target, GLint level, GLint x, GLint y, GLint from_x,
                             GLint from_y, GLsizei width, GLsizei height)
{
    if (note_copy_from_framebuffer((image){self.last_bound, level, 0}))
        glCopyTexSubImage2D(target, level, x, y, from_x, from_y, width, height);
}

static void APIENTRY copy_3d(GLenum target, GLint level, GLint x, GLint y, GLint layer,
                             GLint from_x, GLint from_y, GLsizei width, GLsizei height)
{
    if (note_copy_from_framebuffer((image){self.last_bound, level, layer}))
        glCopyTexSubImage3D(target, level, x, y, layer, from_x, from_y, width, height);
}

/* ---- Finding them ---- */

/* Mesa finds every name, whatever the context is. */
static bool is_missing(const char *name)
{
    if (gl.faults.missing_function && strcmp(name, gl.faults.missing_function) == 0)
        return true;
    if (strstr(name, "CopyImageSubData"))
        return gl.faults.is_webgl || !gl.profile->copies_images ||
               (gl.profile->version && strcmp(name, "glCopyImageSubData") == 0);
    if (strstr(name, "TexStorage"))
        return !gl.faults.is_webgl && is_hidden("GL_ARB_texture_storage");
    return gl.faults.is_webgl && is_listed("glMapBufferRange glUnmapBuffer glWaitSync ", name);
}

void *gl_spy_on(const char *name, void *real)
{
    typedef void (*any_function)(void);
    static const struct {
        const char *names;
        any_function function;
    } own[] = {
        {"glFenceSync ", (any_function)fence_sync},
        {"glGetSynciv ", (any_function)get_sync},
        {"glIsSync ", (any_function)is_sync},
        {"glFlush ", (any_function)flush_commands},
        {"glWaitSync ", (any_function)wait_sync},
        {"glGetGraphicsResetStatus glGetGraphicsResetStatusARB ", (any_function)get_reset_status},
        {"glGetString ", (any_function)get_string},
        {"glGetStringi ", (any_function)get_extension},
        {"glGetIntegerv ", (any_function)get_integer},
        {"glPixelStorei ", (any_function)store_setting},
        {"glDeleteTextures ", (any_function)delete_textures},
        {"glDeleteBuffers ", (any_function)delete_buffers},
        {"glTexStorage2D ", (any_function)store_texture},
        {"glTexImage2D ", (any_function)define_level},
        {"glMapBufferRange ", (any_function)map_buffer},
        {"glBindTexture ", (any_function)bind_texture},
        {"glFramebufferTexture2D ", (any_function)attach_2d},
        {"glFramebufferTextureLayer ", (any_function)attach_layer},
        {"glTexSubImage2D ", (any_function)upload},
        {"glCopyImageSubData glCopyImageSubDataOES glCopyImageSubDataEXT ",
         (any_function)copy_image},
        {"glCopyTexSubImage2D ", (any_function)copy_2d},
        {"glCopyTexSubImage3D ", (any_function)copy_3d},
    };
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (is_listed(own[i].names, name))
            memcpy(&real, &own[i].function, sizeof real);
    return is_missing(name) ? NULL : real;
}

void gl_spy_forget(void)
{
    gl.faults = (gl_faults){0};
    gl.calls = (gl_calls){0};
    self.fences_passed = self.fences_sent = self.bound_count = 0;
}
