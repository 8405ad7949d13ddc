/* The public calls. */
#include "backend/d3d11/driver.h"

#include "base/desc.h"

static const ag_gpu_driver driver = {
    .backend_flags = AG_BACKEND_IMPORTS | AG_BACKEND_IN_ORDER,
    .check = ag_d3d11_check,
    .enter = ag_d3d11_enter,
    .leave = ag_d3d11_leave,
    .create_texture = ag_d3d11_create_texture,
    .destroy_texture = ag_d3d11_destroy_texture,
    .create_buffer = ag_d3d11_create_buffer,
    .destroy_buffer = ag_d3d11_destroy_buffer,
    .transfer = ag_d3d11_transfer,
    .fence = ag_d3d11_fence,
    .test_fence = ag_d3d11_test_fence,
};

/* Uploads and copies return nothing, so only the device can say that they would be in vain. */
ag_status ag_d3d11_poll(ag_d3d11 *d3d11)
{
    if (!d3d11)
        return AG_BAD_ARGUMENT;
    if (d3d11->gpu.lost || ag_d3d11_check_removal(d3d11) == AG_OK)
        return ag_gpu_poll(&d3d11->gpu);
    ag_gpu_lose(&d3d11->gpu);
    return AG_DEVICE_LOST;
}

static void drain(void *gpu)
{
    (void)ag_d3d11_poll(ag_d3d11_of(gpu));
    ag_gpu_record(gpu);
}

static const char *problem_with(const ag_d3d11_desc *desc)
{
    if (desc->flags & ~AG_D3D11_ARRAY)
        return "has an unknown flag";
    if (!desc->device)
        return "needs a device";
    if (!desc->create_texture != !desc->destroy_texture)
        return "needs both create_texture and destroy_texture, or neither";
    return NULL;
}

static ag_status take_device(ag_d3d11 *d3d11)
{
    ID3D11Device_AddRef(d3d11->desc.device);
    ID3D11Device_GetImmediateContext(d3d11->desc.device, &d3d11->context);
    ag_status status = ag_d3d11_check_level(d3d11);
    return status == AG_OK ? ag_d3d11_create_queries(d3d11) : status;
}

ag_status ag_d3d11_create(const ag_d3d11_desc *desc, ag_d3d11 **d3d11)
{
    ag_d3d11_desc known;
    const char *problem =
        ag_desc_read(&known, sizeof known, desc) ? problem_with(&known) : "has a bad struct_size";
    ag_logger logger = ag_logger_from(known.logger);
    if (d3d11)
        *d3d11 = NULL;
    if (problem || !d3d11)
        return AG_REFUSE(&logger, AG_BAD_ARGUMENT, "ag_d3d11_desc %s",
                         problem ? problem : "comes with nowhere to put the helper");

    ag_gpu_options options = {
        .driver = &driver,
        .allocator = known.allocator,
        .logger = logger,
        .staging_bytes = known.staging_bytes,
        .copy_mode = known.copy_mode ? known.copy_mode : AG_COPY_THROUGH_SCRATCH,
        .layered = known.flags & AG_D3D11_ARRAY,
    };
    void *memory;
    ag_status status = ag_gpu_create(&options, sizeof **d3d11, &memory);
    if (status != AG_OK)
        return status;
    ag_d3d11 *made = memory;
    made->desc = known;
    made->gpu.can_record = true;
    made->gpu.backend.drain = drain;
    status = take_device(made);
    if (status == AG_OK)
        *d3d11 = made;
    else
        (void)ag_d3d11_destroy(made);
    return status;
}

ag_status ag_d3d11_destroy(ag_d3d11 *d3d11)
{
    ag_status status = d3d11 ? ag_gpu_check_detached(&d3d11->gpu) : AG_OK;
    if (d3d11 && status == AG_OK) {
        ag_d3d11_destroy_queries(d3d11);
        ID3D11DeviceContext_Release(d3d11->context);
        ID3D11Device_Release(d3d11->desc.device);
        ag_free_with_heap(d3d11, sizeof *d3d11);
    }
    return status;
}

const ag_backend *ag_d3d11_backend(ag_d3d11 *d3d11)
{
    return &d3d11->gpu.backend;
}

void ag_d3d11_device_lost(ag_d3d11 *d3d11)
{
    ag_gpu_lose(&d3d11->gpu);
}

ag_d3d11_page ag_d3d11_get_page(const ag_d3d11 *d3d11, uint32_t page_index)
{
    ag_gpu_page page = ag_gpu_describe_page(&d3d11->gpu, page_index);
    const ag_d3d11_texture *own = page.texture;
    if (!own)
        return (ag_d3d11_page){0};
    return (ag_d3d11_page){own->texture, own->view, page.layer, page.id};
}
