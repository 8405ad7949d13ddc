/* The public calls, and the timeline: a batch's fence is the value of its command buffer. */
#include "backend/vulkan/driver.h"

#include "base/desc.h"

#include <inttypes.h>

static bool read_timeline(ag_vulkan *vulkan)
{
    uint64_t reached;
    VkResult result =
        vulkan->call.GetSemaphoreCounterValue(vulkan->desc.device, vulkan->desc.timeline, &reached);
    /* To end all waits, a lost device may jump to the highest value and call that success. */
    if (result == VK_ERROR_DEVICE_LOST || (result == VK_SUCCESS && reached == UINT64_MAX))
        return AG_REFUSE(&vulkan->gpu.logger, false, "the Vulkan device was lost");
    if (result == VK_SUCCESS)
        vulkan->reached = reached;
    return true;
}

static ag_gpu_fence fence(ag_gpu *gpu)
{
    return (ag_gpu_fence){.value = ag_vulkan_of(gpu)->value};
}

static ag_status test_fence(ag_gpu *gpu, ag_gpu_fence tested)
{
    ag_vulkan *vulkan = ag_vulkan_of(gpu);
    if (tested.value > vulkan->reached && !read_timeline(vulkan))
        return AG_DEVICE_LOST;
    return tested.value > vulkan->reached ? AG_PENDING : AG_OK;
}

static ag_status check(ag_gpu *gpu)
{
    /* The last atlas may have gone while a command buffer was open. */
    ag_vulkan_end(ag_vulkan_of(gpu));
    return ag_vulkan_check(gpu);
}

static const ag_gpu_driver driver = {
    .backend_flags = AG_BACKEND_IMPORTS | AG_BACKEND_IN_ORDER,
    .check = check,
    .enter = ag_vulkan_enter,
    .leave = ag_vulkan_leave,
    .create_texture = ag_vulkan_create_texture,
    .prepare_texture = ag_vulkan_prepare_texture,
    .destroy_texture = ag_vulkan_destroy_texture,
    .create_buffer = ag_vulkan_create_buffer,
    .destroy_buffer = ag_vulkan_destroy_buffer,
    .transfer = ag_vulkan_transfer,
    .fence = fence,
    .test_fence = test_fence,
};

static PFN_vkVoidFunction note_if_missing(PFN_vkVoidFunction function, const char *name,
                                          const char **missing)
{
    if (!function)
        *missing = name;
    return function;
}

static ag_status load_functions(const ag_vulkan_desc *desc, const ag_logger *logger,
                                ag_vulkan_functions *call)
{
    const char *missing = NULL;
#define LOAD(name, get, from)                                                                      \
    call->name = (PFN_vk##name)note_if_missing(get(from, "vk" #name), "vk" #name, &missing);
#define FROM_INSTANCE(name) LOAD(name, desc->get_instance_proc_addr, desc->instance)
#define FROM_DEVICE(name) LOAD(name, call->GetDeviceProcAddr, desc->device)
    AG_VULKAN_INSTANCE_FUNCTIONS(FROM_INSTANCE)
    if (!missing) {
        VkPhysicalDeviceProperties device;
        call->GetPhysicalDeviceProperties(desc->physical_device, &device);
        if (device.apiVersion < VK_API_VERSION_1_2)
            return AG_REFUSE(logger, AG_UNSUPPORTED, "Vulkan 1.2 is needed, but %s has %u.%u",
                             device.deviceName, VK_VERSION_MAJOR(device.apiVersion),
                             VK_VERSION_MINOR(device.apiVersion));
        AG_VULKAN_DEVICE_FUNCTIONS(FROM_DEVICE)
    }
    if (missing)
        return AG_REFUSE(logger, AG_UNSUPPORTED, "%s is missing: is the instance for Vulkan 1.2?",
                         missing);
    return AG_OK;
}

static const char *problem_with(const ag_vulkan_desc *desc)
{
    if (desc->flags & ~AG_VULKAN_ARRAY)
        return "has an unknown flag";
    if (desc->reserved)
        return "has a reserved member that is not 0";
    if (desc->page_stages & (VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT |
                             VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT | VK_PIPELINE_STAGE_HOST_BIT))
        return "has a stage in page_stages that cannot read a page";
    if (!desc->instance || !desc->physical_device || !desc->device)
        return "needs instance, physical_device and device";
    if (!desc->get_instance_proc_addr)
        return "needs get_instance_proc_addr";
    if (!desc->timeline)
        return "needs a timeline semaphore";
    if (!desc->create_image != !desc->destroy_image)
        return "needs both create_image and destroy_image, or neither";
    return NULL;
}

ag_status ag_vulkan_create(const ag_vulkan_desc *desc, ag_vulkan **vulkan)
{
    ag_vulkan_desc known;
    bool is_readable = ag_desc_read(&known, sizeof known, desc);
    ag_gpu_options options = {
        .driver = &driver,
        .allocator = known.allocator,
        .logger = ag_logger_from(known.logger),
        .staging_bytes = known.staging_bytes,
        .copy_mode = known.copy_mode,
        .layered = known.flags & AG_VULKAN_ARRAY,
    };
    if (!vulkan)
        return AG_REFUSE(&options.logger, AG_BAD_ARGUMENT, "there is nowhere to put the helper");
    *vulkan = NULL;
    const char *problem = is_readable ? problem_with(&known) : "has a bad struct_size";
    if (problem)
        return AG_REFUSE(&options.logger, AG_BAD_ARGUMENT, "ag_vulkan_desc %s", problem);

    ag_vulkan_functions call;
    void *made;
    ag_status status = load_functions(&known, &options.logger, &call);
    if (status == AG_OK)
        status = ag_gpu_create(&options, sizeof **vulkan, &made);
    if (status != AG_OK)
        return status;
    *vulkan = made;
    (*vulkan)->desc = known;
    (*vulkan)->call = call;
    return AG_OK;
}

ag_status ag_vulkan_destroy(ag_vulkan *vulkan)
{
    if (!vulkan)
        return AG_OK;
    ag_status status = ag_gpu_check_detached(&vulkan->gpu);
    if (status != AG_OK)
        return status;
    ag_free(&vulkan->gpu.heap, vulkan->regions, vulkan->region_bytes);
    ag_free_with_heap(vulkan, sizeof *vulkan);
    return AG_OK;
}

const ag_backend *ag_vulkan_backend(ag_vulkan *vulkan)
{
    return &vulkan->gpu.backend;
}

/* A value that is too low would have moves published before they have run. */
static ag_status check_value(ag_vulkan *vulkan, uint64_t value)
{
    const ag_gpu_fence *newest = ag_gpu_newest_fence(&vulkan->gpu);
    if (value <= vulkan->reached)
        return AG_REFUSE(&vulkan->gpu.logger, AG_BAD_ARGUMENT,
                         "the timeline has reached %" PRIu64 " already", value);
    if (newest && value < newest->value)
        return AG_REFUSE(&vulkan->gpu.logger, AG_BAD_ARGUMENT,
                         "value %" PRIu64 " is lower than %" PRIu64 ", which is unfinished", value,
                         newest->value);
    return AG_OK;
}

ag_status ag_vulkan_begin(ag_vulkan *vulkan, VkCommandBuffer commands, uint64_t value)
{
    if (!vulkan)
        return AG_BAD_ARGUMENT;
    ag_gpu *gpu = &vulkan->gpu;
    if (!gpu->atlas || !commands)
        return AG_REFUSE(&gpu->logger, AG_BAD_ARGUMENT, "there is no %s",
                         commands ? "atlas yet" : "command buffer");
    if (!gpu->lost && !read_timeline(vulkan))
        ag_gpu_lose(gpu);
    if (gpu->lost)
        return AG_DEVICE_LOST;
    if (gpu->can_record)
        return AG_REFUSE(&gpu->logger, AG_BUSY, "ag_vulkan_end() has not been called");
    ag_status status = check_value(vulkan, value);
    if (status != AG_OK)
        return status;
    if (ag_gpu_poll(gpu) == AG_DEVICE_LOST)
        return AG_DEVICE_LOST;

    vulkan->commands = commands;
    vulkan->value = value;
    gpu->can_record = true;
    /* The host may bind the array before it has a page. */
    ag_vulkan_texture *array = gpu->array;
    if (array && !array->prepared_at)
        ag_vulkan_prepare_texture(gpu, array);
    ag_gpu_record(gpu);
    return AG_OK;
}

void ag_vulkan_end(ag_vulkan *vulkan)
{
    vulkan->gpu.can_record = false;
    vulkan->commands = VK_NULL_HANDLE;
}

void ag_vulkan_cancel(ag_vulkan *vulkan, uint64_t value)
{
    ag_vulkan_end(vulkan);
    ag_vulkan_texture *array = vulkan->gpu.array;
    if (array && array->prepared_at >= value)
        array->prepared_at = 0;
    ag_gpu_cancel(&vulkan->gpu, value);
}

ag_status ag_vulkan_poll(ag_vulkan *vulkan)
{
    return vulkan ? ag_gpu_poll(&vulkan->gpu) : AG_BAD_ARGUMENT;
}

void ag_vulkan_device_lost(ag_vulkan *vulkan)
{
    ag_vulkan_end(vulkan);
    ag_gpu_lose(&vulkan->gpu);
}

ag_vulkan_page ag_vulkan_get_page(const ag_vulkan *vulkan, uint32_t page_index)
{
    ag_gpu_page page = ag_gpu_describe_page(&vulkan->gpu, page_index);
    const ag_vulkan_texture *texture = page.texture;
    if (!texture)
        return (ag_vulkan_page){0};
    return (ag_vulkan_page){texture->image, texture->view, page.layer, page.id};
}
