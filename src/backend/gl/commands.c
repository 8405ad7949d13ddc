/* Textures, buffers and transfers. GL orders these among themselves and against draws, so there are
 * no barriers. Failure is seen in the objects themselves: glGetError() would take the host's. */
#include "backend/gl/driver.h"

/* ---- The host's state ---- */

static const struct {
    GLenum name;
    GLint wanted;
} unpack_settings[AG_GL_UNPACK_SETTINGS] = {
    {GL_UNPACK_ALIGNMENT, 1},
    {GL_UNPACK_ROW_LENGTH, 0},
    {GL_UNPACK_IMAGE_HEIGHT, 0},
    {GL_UNPACK_SKIP_PIXELS, 0},
    {GL_UNPACK_SKIP_ROWS, 0},
    {GL_UNPACK_SKIP_IMAGES, 0},
    /* Not in OpenGL ES: */
    {GL_UNPACK_SWAP_BYTES, GL_FALSE},
    {GL_UNPACK_COMPRESSED_BLOCK_WIDTH, 0},
    {GL_UNPACK_COMPRESSED_BLOCK_HEIGHT, 0},
    {GL_UNPACK_COMPRESSED_BLOCK_DEPTH, 0},
    {GL_UNPACK_COMPRESSED_BLOCK_SIZE, 0},
};

static int unpack_setting_count(const ag_gl *gl)
{
    return gl->is_es ? 6 : AG_GL_UNPACK_SETTINGS;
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
    gl->call.GetIntegerv(GL_TEXTURE_BINDING_2D, &host->texture);
    gl->call.GetIntegerv(GL_TEXTURE_BINDING_2D_ARRAY, &host->array);
    gl->call.GetIntegerv(GL_PIXEL_UNPACK_BUFFER_BINDING, &host->buffer);
    for (int i = 0; i < unpack_setting_count(gl); i++) {
        gl->call.GetIntegerv(unpack_settings[i].name, &host->unpack[i]);
        if (host->unpack[i] != unpack_settings[i].wanted)
            gl->call.PixelStorei(unpack_settings[i].name, unpack_settings[i].wanted);
    }
}

void ag_gl_leave(ag_gpu *gpu)
{
    const ag_gl *gl = ag_gl_of(gpu);
    const ag_gl_state *host = &gl->host_state;
    gl->call.BindTexture(GL_TEXTURE_2D, (GLuint)host->texture);
    gl->call.BindTexture(GL_TEXTURE_2D_ARRAY, (GLuint)host->array);
    gl->call.BindBuffer(GL_PIXEL_UNPACK_BUFFER, (GLuint)host->buffer);
    for (int i = 0; i < unpack_setting_count(gl); i++)
        if (host->unpack[i] != unpack_settings[i].wanted)
            gl->call.PixelStorei(unpack_settings[i].name, host->unpack[i]);
    /* Other contexts may use the objects that were made with the atlas. */
    if (!gpu->atlas && (gl->desc.flags & AG_GL_SHARED))
        gl->call.Flush();
}

/* ---- Objects ---- */

static GLuint create_storage(const ag_gl *gl, const ag_gl_storage *storage)
{
    GLuint name = 0;
    GLsizei levels = (GLsizei)storage->levels;
    GLsizei width = (GLsizei)storage->width, height = (GLsizei)storage->height;
    gl->call.GenTextures(1, &name);
    gl->call.BindTexture(storage->target, name);
    if (storage->target == GL_TEXTURE_2D)
        gl->call.TexStorage2D(storage->target, levels, storage->internal_format, width, height);
    else
        gl->call.TexStorage3D(storage->target, levels, storage->internal_format, width, height,
                              (GLsizei)storage->layers);
    return name;
}

static void set_sampling(const ag_gl *gl, GLenum target)
{
    gl->call.TexParameteri(target, GL_TEXTURE_MIN_FILTER,
                           gl->gpu.spec.levels > 1 ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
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
    texture->target = storage.target;
    texture->name = gl->desc.create_texture ? gl->desc.create_texture(gl->desc.user, &storage)
                                            : create_storage(gl, &storage);
    GLint has_storage = GL_FALSE;
    if (texture->name) {
        gl->call.BindTexture(texture->target, texture->name);
        gl->call.GetTexParameteriv(texture->target, GL_TEXTURE_IMMUTABLE_FORMAT, &has_storage);
    }
    if (has_storage) {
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
    if (!gpu->lost)
        ag_gl_of(gpu)->call.DeleteBuffers(1, &own->name);
    ag_free(&gpu->heap, own, sizeof *own);
}

/* ---- Transfers ---- */

/* The ring's fences make it safe not to wait for the buffer's earlier uses. */
static bool write_staging(const ag_gl *gl, const ag_gpu_transfer *transfers, size_t count,
                          ag_gpu_staging staging)
{
    const ag_gl_object *buffer = staging.buffer;
    gl->call.BindBuffer(buffer->target, buffer->name);
    void *mapped = gl->call.MapBufferRange(
        buffer->target, (GLintptr)staging.offset, (GLsizeiptr)staging.bytes,
        GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_UNSYNCHRONIZED_BIT);
    if (!mapped)
        return false;
    ag_gpu_write_uploads(transfers, count, mapped);
    return gl->call.UnmapBuffer(buffer->target);
}

static void upload(const ag_gl *gl, const ag_gpu_transfer *transfer, size_t staging_offset)
{
    const ag_gl_format *format = &gl->format;
    GLenum target = ((const ag_gl_object *)transfer->to->texture)->target;
    GLint level = (GLint)transfer->level, layer = (GLint)transfer->to->layer;
    GLint x = (GLint)transfer->region.x, y = (GLint)transfer->region.y;
    GLsizei width = (GLsizei)transfer->region.width, height = (GLsizei)transfer->region.height;
    GLsizei bytes = (GLsizei)transfer->bytes;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): GL takes an offset as a pointer. */
    const void *offset = (const void *)(staging_offset + transfer->offset);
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

static void copy(const ag_gl *gl, const ag_gpu_transfer *transfer)
{
    const ag_gl_object hosts = {(GLuint)transfer->host_texture, GL_TEXTURE_2D};
    const ag_gl_object *from = transfer->from ? transfer->from->texture : &hosts;
    const ag_gl_object *to = transfer->to->texture;
    GLint from_layer = transfer->from ? (GLint)transfer->from->layer : 0;
    ag_rect source = transfer->source, region = transfer->region;
    GLint level = (GLint)transfer->level;
    gl->call.CopyImageSubData(from->name, from->target, level, (GLint)source.x, (GLint)source.y,
                              from_layer, to->name, to->target, level, (GLint)region.x,
                              (GLint)region.y, (GLint)transfer->to->layer, (GLsizei)region.width,
                              (GLsizei)region.height, 1);
}

bool ag_gl_transfer(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                    ag_gpu_staging staging)
{
    const ag_gl *gl = ag_gl_of(gpu);
    if (staging.bytes && !write_staging(gl, transfers, count, staging)) {
        ag_log(&gpu->logger, AG_LOG_WARNING, "%zu bytes of staging could not be mapped",
               staging.bytes);
        return false;
    }
    const ag_gl_object *bound = NULL;
    for (const ag_gpu_transfer *transfer = transfers; transfer < transfers + count; transfer++) {
        if (transfer->op->kind != AG_OP_UPLOAD) {
            copy(gl, transfer);
            continue;
        }
        const ag_gl_object *texture = transfer->to->texture;
        if (!bound || bound->name != texture->name)
            gl->call.BindTexture(texture->target, texture->name);
        bound = texture;
        upload(gl, transfer, staging.offset);
    }
    return true;
}
