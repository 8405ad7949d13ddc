/* Textures, buffers and transfers. GL orders these among themselves and against draws, so there are
 * no barriers. Failure is seen in the objects themselves: glGetError() would take the host's. */
#include "backend/gl/driver.h"

#include <string.h>

/* ---- The host's state ---- */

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

/* ---- Objects ---- */

/* For OpenGL before 4.2. */
static void create_level(const ag_gl *gl, const ag_gl_storage *storage, GLint level)
{
    const ag_gl_format *format = &gl->format;
    ag_block block = ag_format_block(gl->gpu.spec.format);
    GLenum target = storage->target;
    GLsizei width = (GLsizei)storage->width >> level, height = (GLsizei)storage->height >> level;
    GLsizei layers = (GLsizei)storage->layers;
    uint64_t blocks = (uint64_t)width / block.width * ((uint64_t)height / block.height);
    uint64_t bytes = blocks * storage->layers * block.bytes;
    if (!format->channels && bytes > INT32_MAX)
        return;
    if (format->channels && target == GL_TEXTURE_2D)
        gl->call.TexImage2D(target, level, (GLint)format->internal, width, height, 0,
                            format->channels, format->type, NULL);
    else if (format->channels)
        gl->call.TexImage3D(target, level, (GLint)format->internal, width, height, layers, 0,
                            format->channels, format->type, NULL);
    else if (target == GL_TEXTURE_2D)
        gl->call.CompressedTexImage2D(target, level, format->internal, width, height, 0,
                                      (GLsizei)bytes, NULL);
    else
        gl->call.CompressedTexImage3D(target, level, format->internal, width, height, layers, 0,
                                      (GLsizei)bytes, NULL);
}

static GLuint create_storage(const ag_gl *gl, const ag_gl_storage *storage)
{
    GLuint name = 0;
    GLsizei levels = (GLsizei)storage->levels;
    GLsizei width = (GLsizei)storage->width, height = (GLsizei)storage->height;
    gl->call.GenTextures(1, &name);
    gl->call.BindTexture(storage->target, name);
    if (!gl->call.TexStorage2D)
        for (GLint level = 0; level < levels; level++)
            create_level(gl, storage, level);
    else if (storage->target == GL_TEXTURE_2D)
        gl->call.TexStorage2D(storage->target, levels, storage->internal_format, width, height);
    else
        gl->call.TexStorage3D(storage->target, levels, storage->internal_format, width, height,
                              (GLsizei)storage->layers);
    return name;
}

static bool bound_texture_has_storage(const ag_gl *gl, GLenum target)
{
    GLint answer = 0;
    if (gl->call.TexStorage2D) {
        gl->call.GetTexParameteriv(target, GL_TEXTURE_IMMUTABLE_FORMAT, &answer);
        return answer;
    }
    for (GLint level = 0; level < (GLint)gl->gpu.spec.levels && (answer || !level); level++)
        gl->call.GetTexLevelParameteriv(target, level, GL_TEXTURE_WIDTH, &answer);
    return answer;
}

static void set_sampling(const ag_gl *gl, GLenum target)
{
    gl->call.TexParameteri(target, GL_TEXTURE_MIN_FILTER,
                           gl->gpu.spec.levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
    gl->call.TexParameteri(target, GL_TEXTURE_MAX_LEVEL, (GLint)gl->gpu.spec.levels - 1);
    gl->call.TexParameteri(target, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl->call.TexParameteri(target, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    if (gl->gpu.spec.format == AG_FORMAT_BGRA8) {
        gl->call.TexParameteri(target, GL_TEXTURE_SWIZZLE_R, GL_BLUE);
        gl->call.TexParameteri(target, GL_TEXTURE_SWIZZLE_B, GL_RED);
    }
}

void *ag_gl_create_texture(ag_gpu *gpu, ag_gpu_extent extent)
{
    const ag_gl *gl = ag_gl_of(gpu);
    ag_gl_object *texture = ag_alloc(&gpu->heap, sizeof *texture);
    if (!texture)
        return NULL;
    ag_gl_storage storage = {
        .struct_size = sizeof storage,
        .target = extent.layers ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D,
        .levels = gpu->spec.levels,
        .internal_format = gl->format.internal,
        .width = extent.width,
        .height = extent.height,
        .layers = extent.layers ? extent.layers : 1,
    };
    gl->call.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0); /* or glTexImage2D() would read from it */
    *texture = (ag_gl_object){.target = storage.target};
    texture->name = gl->desc.create_texture ? gl->desc.create_texture(gl->desc.user, &storage)
                                            : create_storage(gl, &storage);
    gl->call.BindTexture(texture->target, texture->name);
    if (texture->name && bound_texture_has_storage(gl, texture->target)) {
        set_sampling(gl, texture->target);
        return texture;
    }
    ag_log(&gpu->logger, AG_LOG_WARNING, "no storage for a texture of %ux%ux%u", storage.width,
           storage.height, storage.layers);
    ag_gl_destroy_texture(gpu, texture);
    return NULL;
}

void ag_gl_destroy_texture(ag_gpu *gpu, void *texture)
{
    const ag_gl *gl = ag_gl_of(gpu);
    ag_gl_object *own = texture;
    if (own->name && gl->desc.destroy_texture)
        gl->desc.destroy_texture(gl->desc.user, own->name, gpu->lost);
    else if (!gpu->lost)
        gl->call.DeleteTextures(1, &own->name);
    ag_free(&gpu->heap, own, sizeof *own);
}

void *ag_gl_create_buffer(ag_gpu *gpu, size_t bytes)
{
    const ag_gl *gl = ag_gl_of(gpu);
    ag_gl_object *buffer = ag_alloc(&gpu->heap, sizeof *buffer);
    if (!buffer)
        return NULL;
    GLint64 size = 0;
    *buffer = (ag_gl_object){.target = GL_PIXEL_UNPACK_BUFFER};
    if (gl->api == AG_GL_WEB)
        return buffer;
    gl->call.GenBuffers(1, &buffer->name);
    gl->call.BindBuffer(buffer->target, buffer->name);
    gl->call.BufferData(buffer->target, (GLsizeiptr)bytes, NULL, GL_STREAM_DRAW);
    gl->call.GetBufferParameteri64v(buffer->target, GL_BUFFER_SIZE, &size);
    if (size == (GLint64)bytes)
        return buffer;
    ag_log(&gpu->logger, AG_LOG_WARNING, "no memory for %zu bytes of staging", bytes);
    ag_gl_destroy_buffer(gpu, buffer);
    return NULL;
}

void ag_gl_destroy_buffer(ag_gpu *gpu, void *buffer)
{
    ag_gl_object *own = buffer;
    if (own->name && !gpu->lost)
        ag_gl_of(gpu)->call.DeleteBuffers(1, &own->name);
    ag_free(&gpu->heap, own->memory, own->capacity);
    ag_free(&gpu->heap, own, sizeof *own);
}

/* ---- Transfers ---- */

/* Sets `*base` to what GL takes for the staging's start. The ring's fences make it safe not to wait
 * for a buffer's earlier uses, and GL copies plain memory before it returns. */
static bool write_staging(ag_gl *gl, const ag_gpu_transfer *transfers, size_t count,
                          ag_gpu_staging staging, uintptr_t *base)
{
    ag_gl_object *buffer = staging.buffer;
    gl->call.BindBuffer(buffer->target, buffer->name);
    if (gl->api == AG_GL_WEB) {
        if (!AG_GROW(&gl->gpu.heap, buffer->memory, buffer->capacity, staging.bytes))
            return false;
        ag_gpu_write_uploads(transfers, count, buffer->memory);
        *base = (uintptr_t)buffer->memory;
        return true;
    }
    void *mapped = gl->call.MapBufferRange(
        buffer->target, (GLintptr)staging.offset, (GLsizeiptr)staging.bytes,
        GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_UNSYNCHRONIZED_BIT);
    if (!mapped)
        return false;
    ag_gpu_write_uploads(transfers, count, mapped);
    *base = staging.offset;
    return gl->call.UnmapBuffer(buffer->target);
}

static void upload(const ag_gl *gl, const ag_gpu_transfer *transfer, uintptr_t staging_base)
{
    const ag_gl_format *format = &gl->format;
    GLenum target = ((const ag_gl_object *)transfer->to->texture)->target;
    GLint level = (GLint)transfer->level, layer = (GLint)transfer->to->layer;
    GLint x = (GLint)transfer->region.x, y = (GLint)transfer->region.y;
    GLsizei width = (GLsizei)transfer->region.width, height = (GLsizei)transfer->region.height;
    GLsizei bytes = (GLsizei)transfer->bytes;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes an offset as a pointer. */
    const void *offset = (const void *)(staging_base + transfer->offset);
    if (format->channels && target == GL_TEXTURE_2D)
        gl->call.TexSubImage2D(target, level, x, y, width, height, format->channels, format->type,
                               offset);
    else if (format->channels)
        gl->call.TexSubImage3D(target, level, x, y, layer, width, height, 1, format->channels,
                               format->type, offset);
    else if (target == GL_TEXTURE_2D)
        gl->call.CompressedTexSubImage2D(target, level, x, y, width, height, format->internal,
                                         bytes, offset);
    else
        gl->call.CompressedTexSubImage3D(target, level, x, y, layer, width, height, 1,
                                         format->internal, bytes, offset);
}

/* A level of one layer of a texture. */
typedef struct image {
    GLuint name;
    GLenum target;
    GLint level, layer;
} image;

static image image_of(const ag_gpu_transfer *transfer, const ag_gpu_page *page)
{
    if (!page)
        return (image){(GLuint)transfer->host_texture, GL_TEXTURE_2D, (GLint)transfer->level, 0};
    const ag_gl_object *texture = page->texture;
    return (image){texture->name, texture->target, (GLint)transfer->level, (GLint)page->layer};
}

/* What a batch has bound so far. What another context wrote to a texture need not be visible here
 * until it is bound or attached again, so each batch does that for all that it reads or writes. */
typedef struct bindings {
    GLuint destination;
    image source;
    GLuint framebuffer; /* contexts do not share these, so it lasts for one batch */
} bindings;

static void bind_source(const ag_gl *gl, bindings *bound, image from)
{
    if (gl->call.CopyImageSubData) {
        if (from.name != bound->source.name) {
            gl->call.BindTexture(from.target, from.name);
            bound->destination = 0;
        }
    } else if (memcmp(&from, &bound->source, sizeof from) != 0) {
        if (!bound->framebuffer) {
            gl->call.GenFramebuffers(1, &bound->framebuffer);
            gl->call.BindFramebuffer(GL_READ_FRAMEBUFFER, bound->framebuffer);
        }
        if (from.target == GL_TEXTURE_2D)
            gl->call.FramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, from.target,
                                          from.name, from.level);
        else
            gl->call.FramebufferTextureLayer(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, from.name,
                                             from.level, from.layer);
    }
    bound->source = from;
}

static void copy(const ag_gl *gl, const ag_gpu_transfer *transfer, image from, image to)
{
    GLint from_x = (GLint)transfer->source.x, from_y = (GLint)transfer->source.y;
    GLint x = (GLint)transfer->region.x, y = (GLint)transfer->region.y;
    GLsizei width = (GLsizei)transfer->region.width, height = (GLsizei)transfer->region.height;
    if (gl->call.CopyImageSubData)
        gl->call.CopyImageSubData(from.name, from.target, from.level, from_x, from_y, from.layer,
                                  to.name, to.target, to.level, x, y, to.layer, width, height, 1);
    else if (to.target == GL_TEXTURE_2D)
        gl->call.CopyTexSubImage2D(to.target, to.level, x, y, from_x, from_y, width, height);
    else
        gl->call.CopyTexSubImage3D(to.target, to.level, x, y, to.layer, from_x, from_y, width,
                                   height);
}

bool ag_gl_transfer(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                    ag_gpu_staging staging)
{
    ag_gl *gl = ag_gl_of(gpu);
    const ag_gpu_transfer *end = transfers + count;
    /* A host that passes on a copy of the ag_backend has not heard what attaching changed. */
    for (const ag_gpu_transfer *transfer = transfers; transfer < end; transfer++)
        if (transfer->op->kind != AG_OP_UPLOAD && gpu->backend.copy_mode == AG_COPY_NEVER)
            return AG_REFUSE(&gpu->logger, false, "this context cannot copy the pages' format");
    uintptr_t staging_base = 0;
    if (staging.bytes && !write_staging(gl, transfers, count, staging, &staging_base)) {
        ag_log(&gpu->logger, AG_LOG_WARNING, "%zu bytes of staging could not be mapped",
               staging.bytes);
        return false;
    }
    bindings bound = {0};
    for (const ag_gpu_transfer *transfer = transfers; transfer < end; transfer++) {
        image to = image_of(transfer, transfer->to);
        if (transfer->op->kind != AG_OP_UPLOAD)
            bind_source(gl, &bound, image_of(transfer, transfer->from));
        if (to.name != bound.destination)
            gl->call.BindTexture(to.target, to.name);
        bound.destination = to.name;
        if (transfer->op->kind == AG_OP_UPLOAD)
            upload(gl, transfer, staging_base);
        else
            copy(gl, transfer, bound.source, to);
    }
    if (bound.framebuffer)
        gl->call.DeleteFramebuffers(1, &bound.framebuffer);
    return true;
}
