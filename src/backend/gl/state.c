/* The host's state, which the helper sets aside while it works and then puts back. It binds
 * textures on the last unit, since the host's own may hold what cannot be bound again. */
#include "backend/gl/driver.h"

enum { UNPACK_FLIP_Y_WEBGL = 0x9240, UNPACK_PREMULTIPLY_ALPHA_WEBGL = 0x9241 };
enum { EVERY_API = AG_GL_DESKTOP | AG_GL_ES | AG_GL_WEB };

static const struct unpack_setting {
    GLenum name;
    GLint wanted, initial;
    int apis; /* 0 for those of `has_block_settings` */
} unpack_settings[AG_GL_UNPACK_SETTINGS] = {
    {GL_UNPACK_ALIGNMENT, 1, 4, EVERY_API},
    {GL_UNPACK_ROW_LENGTH, 0, 0, EVERY_API},
    {GL_UNPACK_IMAGE_HEIGHT, 0, 0, EVERY_API},
    {GL_UNPACK_SKIP_PIXELS, 0, 0, EVERY_API},
    {GL_UNPACK_SKIP_ROWS, 0, 0, EVERY_API},
    {GL_UNPACK_SKIP_IMAGES, 0, 0, EVERY_API},
    {GL_UNPACK_SWAP_BYTES, 0, 0, AG_GL_DESKTOP},
    {GL_UNPACK_COMPRESSED_BLOCK_WIDTH, 0, 0, 0},
    {GL_UNPACK_COMPRESSED_BLOCK_HEIGHT, 0, 0, 0},
    {GL_UNPACK_COMPRESSED_BLOCK_DEPTH, 0, 0, 0},
    {GL_UNPACK_COMPRESSED_BLOCK_SIZE, 0, 0, 0},
    {UNPACK_FLIP_Y_WEBGL, 0, 0, AG_GL_WEB},
    {UNPACK_PREMULTIPLY_ALPHA_WEBGL, 0, 0, AG_GL_WEB},
};

static bool has_setting(const ag_gl *gl, const struct unpack_setting *setting)
{
    return setting->apis ? setting->apis & (int)gl->api : gl->has_block_settings;
}

/* The value to leave behind. */
static GLint kept(const ag_gl *gl, GLenum name, GLint initial)
{
    GLint value = initial;
    if (!(gl->desc.flags & AG_GL_DISCARD_STATE))
        gl->call.GetIntegerv(name, &value);
    return value;
}

/* An object that another context has deleted stays bound here, but cannot be bound again. */
static GLint kept_object(const ag_gl *gl, GLenum binding, ag_glIsTexture exists)
{
    GLint name = kept(gl, binding, 0);
    return name && exists((GLuint)name) ? name : 0;
}

void ag_gl_wait_for_newest(ag_gl *gl)
{
    ag_mutex_lock(&gl->lock);
    if (gl->newest)
        gl->call.WaitSync(gl->newest, 0, GL_TIMEOUT_IGNORED);
    ag_mutex_unlock(&gl->lock);
}

void ag_gl_enter(ag_gpu *gpu)
{
    ag_gl *gl = ag_gl_of(gpu);
    ag_gl_state *host = &gl->host_state;
    ag_gl_wait_for_newest(gl); /* the batches before may have been another context's */
    host->active_unit = kept(gl, GL_ACTIVE_TEXTURE, GL_TEXTURE0);
    gl->call.ActiveTexture(gl->unit);
    host->texture = kept_object(gl, GL_TEXTURE_BINDING_2D, gl->call.IsTexture);
    host->array = kept_object(gl, GL_TEXTURE_BINDING_2D_ARRAY, gl->call.IsTexture);
    host->buffer = kept_object(gl, GL_PIXEL_UNPACK_BUFFER_BINDING, gl->call.IsBuffer);
    if (!gl->call.CopyImageSubData)
        host->framebuffer = kept(gl, GL_READ_FRAMEBUFFER_BINDING, 0);
    for (int i = 0; i < AG_GL_UNPACK_SETTINGS; i++) {
        const struct unpack_setting *setting = &unpack_settings[i];
        host->unpack[i] = setting->wanted;
        if (!has_setting(gl, setting))
            continue;
        host->unpack[i] = kept(gl, setting->name, setting->initial);
        gl->call.PixelStorei(setting->name, setting->wanted);
    }
}

void ag_gl_leave(ag_gpu *gpu)
{
    const ag_gl *gl = ag_gl_of(gpu);
    const ag_gl_state *host = &gl->host_state;
    gl->call.BindTexture(GL_TEXTURE_2D, (GLuint)host->texture);
    gl->call.BindTexture(GL_TEXTURE_2D_ARRAY, (GLuint)host->array);
    gl->call.ActiveTexture((GLenum)host->active_unit);
    gl->call.BindBuffer(GL_PIXEL_UNPACK_BUFFER, (GLuint)host->buffer);
    if (!gl->call.CopyImageSubData)
        gl->call.BindFramebuffer(GL_READ_FRAMEBUFFER, (GLuint)host->framebuffer);
    for (int i = 0; i < AG_GL_UNPACK_SETTINGS; i++)
        if (host->unpack[i] != unpack_settings[i].wanted)
            gl->call.PixelStorei(unpack_settings[i].name, host->unpack[i]);
    /* Other contexts may use the objects that were made with the atlas. */
    if (!gpu->atlas && (gl->desc.flags & AG_GL_SHARED))
        gl->call.Flush();
}
