/* Textures and buffers. Failure is seen in the objects themselves: glGetError() would take the
 * host's. */
#include "backend/gl/driver.h"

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

static ag_gl_storage storage_for(const ag_gl *gl, ag_gpu_extent extent)
{
    return (ag_gl_storage){
        .struct_size = sizeof(ag_gl_storage),
        .target = extent.layers ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D,
        .levels = gl->gpu.spec.levels,
        .internal_format = gl->format.internal,
        .width = extent.width,
        .height = extent.height,
        .layers = extent.layers ? extent.layers : 1,
    };
}

/* False if the texture has no storage. */
static bool make_ready(const ag_gl *gl, GLuint name, const ag_gl_storage *storage)
{
    gl->call.BindTexture(storage->target, name);
    if (name && bound_texture_has_storage(gl, storage->target)) {
        set_sampling(gl, storage->target);
        return true;
    }
    ag_log(&gl->gpu.logger, AG_LOG_WARNING, "no storage for a texture of %ux%ux%u", storage->width,
           storage->height, storage->layers);
    return false;
}

void *ag_gl_create_texture(ag_gpu *gpu, ag_gpu_extent extent)
{
    const ag_gl *gl = ag_gl_of(gpu);
    ag_gl_object *texture = ag_alloc(&gpu->heap, sizeof *texture);
    if (!texture)
        return NULL;
    ag_gl_storage storage = storage_for(gl, extent);
    gl->call.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0); /* or glTexImage2D() would read from it */
    *texture = (ag_gl_object){.target = storage.target};
    texture->name = gl->desc.create_texture ? gl->desc.create_texture(gl->desc.user, &storage)
                                            : create_storage(gl, &storage);
    if (make_ready(gl, texture->name, &storage))
        return texture;
    ag_gl_destroy_texture(gpu, texture);
    return NULL;
}

GLuint ag_gl_create_temporary(const ag_gl *gl, ag_gpu_extent extent)
{
    ag_gl_storage storage = storage_for(gl, extent);
    gl->call.BindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    GLuint name = create_storage(gl, &storage);
    if (make_ready(gl, name, &storage))
        return name;
    gl->call.DeleteTextures(1, &name);
    return 0;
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
