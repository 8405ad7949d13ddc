/* The public calls, and fences. */
#include "backend/gl/driver.h"

#include "base/desc.h"

static ag_status check(ag_gpu *gpu)
{
    ag_gl *gl = ag_gl_of(gpu);
    ag_status status = ag_gl_examine_context(gl);
    if (status == AG_OK)
        status = ag_gl_choose_format(gl);
    if (status != AG_OK)
        return status;
    ag_gl_choose_copy_mode(gl);
    uint32_t side = ag_gl_get_number(gl, GL_MAX_TEXTURE_SIZE);
    return ag_gpu_check_extent(
        gpu, (ag_gpu_extent){side, side, ag_gl_get_number(gl, GL_MAX_ARRAY_TEXTURE_LAYERS)});
}

static void set_newest(ag_gl *gl, GLsync sync)
{
    ag_mutex_lock(&gl->lock);
    gl->newest = sync;
    ag_mutex_unlock(&gl->lock);
}

static ag_gpu_fence fence(ag_gpu *gpu)
{
    ag_gl *gl = ag_gl_of(gpu);
    GLsync sync = gl->call.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    if (gl->desc.flags & AG_GL_SHARED) {
        /* Another context would wait for ever on a fence that was never sent. Both steps come
         * before the batch is published, so whoever sees its sprites finds this or a later one. */
        gl->call.Flush();
        set_newest(gl, sync);
    }
    return (ag_gpu_fence){.object = sync};
}

/* After a reset every fence reads as passed, and every other question is answered with 0. Asking
 * for the reset status would be plainer, but GL may tell that only once, and the host needs it. */
static ag_status test_fence(ag_gpu *gpu, ag_gpu_fence tested)
{
    ag_gl *gl = ag_gl_of(gpu);
    GLint state = 0;
    if (tested.object)
        gl->call.GetSynciv(tested.object, GL_SYNC_STATUS, 1, NULL, &state);
    if (state == GL_UNSIGNALED)
        return AG_PENDING;
    if (state == GL_SIGNALED && gl->call.IsSync(tested.object))
        return AG_OK;
    set_newest(gl, NULL);
    return AG_REFUSE(&gpu->logger, AG_DEVICE_LOST, "the OpenGL context was lost");
}

static void drop_fence(ag_gpu *gpu, ag_gpu_fence dropped)
{
    ag_gl *gl = ag_gl_of(gpu);
    if (gl->newest == dropped.object) /* only this thread writes it */
        set_newest(gl, NULL);
    if (!gpu->lost)
        gl->call.DeleteSync(dropped.object);
}

static const ag_gpu_driver driver = {
    .backend_flags = AG_BACKEND_IMPORTS | AG_BACKEND_IN_ORDER,
    .check = check,
    .enter = ag_gl_enter,
    .leave = ag_gl_leave,
    .create_texture = ag_gl_create_texture,
    .destroy_texture = ag_gl_destroy_texture,
    .create_buffer = ag_gl_create_buffer,
    .destroy_buffer = ag_gl_destroy_buffer,
    .transfer = ag_gl_transfer,
    .fence = fence,
    .test_fence = test_fence,
    .drop_fence = drop_fence,
};

static const char *problem_with(const ag_gl_desc *desc)
{
    if (desc->flags & ~(AG_GL_ARRAY | AG_GL_SHARED | AG_GL_DISCARD_STATE))
        return "has an unknown flag";
    if (!desc->get_proc_address)
        return "needs get_proc_address";
    if (!desc->create_texture != !desc->destroy_texture)
        return "needs both create_texture and destroy_texture, or neither";
    return NULL;
}

ag_status ag_gl_create(const ag_gl_desc *desc, ag_gl **gl)
{
    ag_gl_desc known;
    const char *problem =
        ag_desc_read(&known, sizeof known, desc) ? problem_with(&known) : "has a bad struct_size";
    ag_logger logger = ag_logger_from(known.logger);
    if (gl)
        *gl = NULL;
    if (problem || !gl)
        return AG_REFUSE(&logger, AG_BAD_ARGUMENT, "ag_gl_desc %s",
                         problem ? problem : "comes with nowhere to put the helper");

    ag_gpu_options options = {
        .driver = &driver,
        .allocator = known.allocator,
        .logger = logger,
        .staging_bytes = known.staging_bytes,
        .copy_mode = known.copy_mode,
        .layered = known.flags & AG_GL_ARRAY,
    };
    void *memory;
    ag_status status = ag_gpu_create(&options, sizeof **gl, &memory);
    if (status != AG_OK)
        return status;
    ag_gl *made = memory;
    ag_mutex_init(&made->lock);
    made->desc = known;
    made->gpu.can_record = true;
    *gl = made;
    return AG_OK;
}

ag_status ag_gl_destroy(ag_gl *gl)
{
    ag_status status = gl ? ag_gpu_check_detached(&gl->gpu) : AG_OK;
    if (gl && status == AG_OK) {
        ag_mutex_release(&gl->lock);
        ag_free_with_heap(gl, sizeof *gl);
    }
    return status;
}

const ag_backend *ag_gl_backend(ag_gl *gl)
{
    return &gl->gpu.backend;
}

ag_status ag_gl_poll(ag_gl *gl)
{
    return gl ? ag_gpu_poll(&gl->gpu) : AG_BAD_ARGUMENT;
}

void ag_gl_sync(ag_gl *gl)
{
    ag_gl_wait_for_newest(gl);
}

void ag_gl_device_lost(ag_gl *gl)
{
    set_newest(gl, NULL);
    ag_gpu_lose(&gl->gpu);
}

ag_gl_page ag_gl_get_page(const ag_gl *gl, uint32_t page_index)
{
    ag_gpu_page page = ag_gpu_describe_page(&gl->gpu, page_index);
    const ag_gl_object *texture = page.texture;
    if (!texture)
        return (ag_gl_page){0};
    return (ag_gl_page){texture->name, texture->target, page.layer, page.id};
}
