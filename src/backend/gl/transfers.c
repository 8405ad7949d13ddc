/* Uploads and copies. GL orders these among themselves and against draws, so there are no
 * barriers. */
#include "backend/gl/driver.h"

#include "base/geometry.h"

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

static bool is_same_image(image a, image b)
{
    return a.name == b.name && a.level == b.level && a.layer == b.layer;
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
    } else if (!is_same_image(from, bound->source)) {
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

static void bind_destination(const ag_gl *gl, bindings *bound, image to)
{
    if (to.name != bound->destination)
        gl->call.BindTexture(to.target, to.name);
    bound->destination = to.name;
}

static void copy(const ag_gl *gl, bindings *bound, image from, ag_rect source, image to,
                 ag_rect region)
{
    GLint from_x = (GLint)source.x, from_y = (GLint)source.y;
    GLint x = (GLint)region.x, y = (GLint)region.y;
    GLsizei width = (GLsizei)region.width, height = (GLsizei)region.height;
    bind_source(gl, bound, from);
    bind_destination(gl, bound, to);
    if (gl->call.CopyImageSubData)
        gl->call.CopyImageSubData(from.name, from.target, from.level, from_x, from_y, from.layer,
                                  to.name, to.target, to.level, x, y, to.layer, width, height, 1);
    else if (to.target == GL_TEXTURE_2D)
        gl->call.CopyTexSubImage2D(to.target, to.level, x, y, from_x, from_y, width, height);
    else
        gl->call.CopyTexSubImage3D(to.target, to.level, x, y, to.layer, from_x, from_y, width,
                                   height);
}

/* A framebuffer cannot be copied to its own attachment. The scratch page keeps moves from that, but
 * not an import from one of the atlas's own pages. */
static bool is_feedback_loop(const ag_gl *gl, const ag_gpu_transfer *transfer)
{
    return !gl->call.CopyImageSubData && transfer->op->kind != AG_OP_UPLOAD &&
           is_same_image(image_of(transfer, transfer->from), image_of(transfer, transfer->to));
}

/* Makes the texture that such copies go through, if there are any. */
static bool provide_detour(const ag_gl *gl, const ag_gpu_transfer *transfers, size_t count,
                           GLuint *detour)
{
    ag_gpu_extent extent = {0};
    for (const ag_gpu_transfer *transfer = transfers; transfer < transfers + count; transfer++)
        if (is_feedback_loop(gl, transfer)) {
            extent.width = AG_MAX(extent.width, transfer->op->page.width);
            extent.height = AG_MAX(extent.height, transfer->op->page.height);
        }
    *detour = extent.width ? ag_gl_create_temporary(gl, extent) : 0;
    return *detour || !extent.width;
}

static void run(const ag_gl *gl, const ag_gpu_transfer *transfers, size_t count,
                uintptr_t staging_base, GLuint detour)
{
    bindings bound = {0};
    for (const ag_gpu_transfer *transfer = transfers; transfer < transfers + count; transfer++) {
        image from = image_of(transfer, transfer->from), to = image_of(transfer, transfer->to);
        if (transfer->op->kind == AG_OP_UPLOAD) {
            bind_destination(gl, &bound, to);
            upload(gl, transfer, staging_base);
            continue;
        }
        if (is_feedback_loop(gl, transfer)) {
            image between = {detour, GL_TEXTURE_2D, from.level, 0};
            copy(gl, &bound, from, transfer->source, between, transfer->source);
            from = between;
        }
        copy(gl, &bound, from, transfer->source, to, transfer->region);
    }
    if (bound.framebuffer)
        gl->call.DeleteFramebuffers(1, &bound.framebuffer);
}

bool ag_gl_transfer(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                    ag_gpu_staging staging)
{
    ag_gl *gl = ag_gl_of(gpu);
    /* An atlas that was given a copy of the ag_backend has not heard what attaching changed. */
    for (size_t i = 0; i < count && gpu->backend.copy_mode == AG_COPY_NEVER; i++)
        if (transfers[i].op->kind != AG_OP_UPLOAD)
            return AG_REFUSE(&gpu->logger, false, "this context cannot copy the pages' format");
    GLuint detour;
    if (!provide_detour(gl, transfers, count, &detour))
        return false;
    uintptr_t staging_base = 0;
    bool is_staged = !staging.bytes || write_staging(gl, transfers, count, staging, &staging_base);
    if (is_staged)
        run(gl, transfers, count, staging_base, detour);
    else
        ag_log(&gpu->logger, AG_LOG_WARNING, "%zu bytes of staging could not be mapped",
               staging.bytes);
    if (detour)
        gl->call.DeleteTextures(1, &detour);
    return is_staged;
}
