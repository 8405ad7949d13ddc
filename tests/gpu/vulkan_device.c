/* Each frame is submitted at once, but waits on a timeline that the CPU signals to finish it. */
#include "vulkan_device.h"

#include <stdatomic.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): LeakSanitizer's, and NULL without it. */
__attribute__((weak)) void __lsan_disable(void), __lsan_enable(void);

vulkan_state vk;

static struct {
    VkDebugUtilsMessengerEXT messenger;
    VkSemaphore gate;
    uint64_t last_frame; /* the timelines go on from one atlas to the next */
    uint64_t frames_before, last_let_run;
    atomic_uint complaints;
} self;

/* ---- Faults ---- */

static void VKAPI_CALL copy_image(VkCommandBuffer commands, VkImage from, VkImageLayout from_layout,
                                  VkImage to, VkImageLayout to_layout, uint32_t count,
                                  const VkImageCopy *regions)
{
    if (!vk.faults.skip_copies)
        vkCmdCopyImage(commands, from, from_layout, to, to_layout, count, regions);
}

static void VKAPI_CALL barrier(VkCommandBuffer commands, VkPipelineStageFlags before,
                               VkPipelineStageFlags after, VkDependencyFlags flags,
                               uint32_t memory_count, const VkMemoryBarrier *memory,
                               uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                               uint32_t image_count, const VkImageMemoryBarrier *images)
{
    vk.awaited_stages |= memory_count ? before : 0;
    vk.held_stages |= memory_count ? after : 0;
    if (!vk.faults.skip_barriers || image_count)
        vkCmdPipelineBarrier(commands, before, after, flags, memory_count, memory, buffer_count,
                             buffers, image_count, images);
}

static VkResult VKAPI_CALL read_timeline(VkDevice device, VkSemaphore timeline, uint64_t *value)
{
    VkResult result = vkGetSemaphoreCounterValue(device, timeline, value);
    if (vk.faults.timeline_is_at_its_end)
        *value = UINT64_MAX;
    return vk.faults.device_is_lost ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult VKAPI_CALL allocate_memory(VkDevice device, const VkMemoryAllocateInfo *info,
                                           const VkAllocationCallbacks *callbacks,
                                           VkDeviceMemory *memory)
{
    vk.allocations++;
    return vk.faults.no_device_memory ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                      : vkAllocateMemory(device, info, callbacks, memory);
}

static void VKAPI_CALL get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *found)
{
    vkGetPhysicalDeviceProperties(device, found);
    if (vk.faults.version_is_1_1)
        found->apiVersion = VK_API_VERSION_1_1;
    if (vk.choices.most_allocations)
        found->limits.maxMemoryAllocationCount = vk.choices.most_allocations;
}

static PFN_vkVoidFunction VKAPI_CALL find_on_device(VkDevice device, const char *name)
{
    EXPECT(!strstr(name, "Queue") && !strstr(name, "Wait")); /* it never submits or waits */
    if (strcmp(name, "vkCmdCopyImage") == 0)
        return (PFN_vkVoidFunction)copy_image;
    if (strcmp(name, "vkCmdPipelineBarrier") == 0)
        return (PFN_vkVoidFunction)barrier;
    if (strcmp(name, "vkGetSemaphoreCounterValue") == 0)
        return (PFN_vkVoidFunction)read_timeline;
    if (strcmp(name, "vkAllocateMemory") == 0)
        return (PFN_vkVoidFunction)allocate_memory;
    return vkGetDeviceProcAddr(device, name);
}

static PFN_vkVoidFunction VKAPI_CALL find_on_instance(VkInstance instance, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)find_on_device;
    if (strcmp(name, "vkGetPhysicalDeviceProperties") == 0)
        return (PFN_vkVoidFunction)get_properties;
    return vkGetInstanceProcAddr(instance, name);
}

/* ---- The device ---- */

static VkBool32 VKAPI_CALL complain(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                    VkDebugUtilsMessageTypeFlagsEXT type,
                                    const VkDebugUtilsMessengerCallbackDataEXT *data, void *user)
{
    (void)severity, (void)type, (void)user;
    if (!vk.expects_complaints)
        fprintf(stderr, "Vulkan validation: %s\n", data->pMessage);
    else if (!data->pMessageIdName || !strstr(data->pMessageIdName, "SYNC-HAZARD"))
        return VK_FALSE;
    self.complaints++;
    return VK_FALSE;
}

/* The validation layer (1.3.239) never frees its record of a command buffer, so LeakSanitizer is
 * told to pass over what is allocated here. Nothing of atlasgate's is. */
static void create_renderer(void)
{
    if (__lsan_disable)
        __lsan_disable();
    renderer_create(&vk.renderer, &vk.context);
    if (__lsan_enable)
        __lsan_enable();
}

#define EXTENSION(name) ((PFN_##name)vkGetInstanceProcAddr(vk.context.instance, #name))

static bool has_newer_layer(void)
{
    VkLayerProperties layers[64];
    uint32_t count = sizeof layers / sizeof *layers;
    if (vkEnumerateInstanceLayerProperties(&count, layers) < 0)
        return false;
    while (count--)
        if (strcmp(layers[count].layerName, "VK_LAYER_KHRONOS_validation") == 0)
            return layers[count].specVersion >= VK_MAKE_API_VERSION(0, 1, 4, 0);
    return false;
}

/* Across submissions and of what shaders read, too. A layer that is given the old setting ignores
 * the new ones. */
static void ask_for_synchronization_checks(void)
{
    if (has_newer_layer()) {
        setenv("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true", true);
        setenv("VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "true", true);
    } else {
        setenv("VK_LAYER_ENABLES",
               "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT:"
               "VALIDATION_CHECK_ENABLE_SYNCHRONIZATION_VALIDATION_QUEUE_SUBMIT",
               true);
    }
}

static const char *start(bool validate)
{
    ask_for_synchronization_checks();
    VkInstanceCreateInfo info = {
        .enabledLayerCount = validate,
        .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME},
    };
    if (!vulkan_context_open(&vk.context, info))
        return NULL;
    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = complain,
    };
    VK(EXTENSION(vkCreateDebugUtilsMessengerEXT)(vk.context.instance, &messenger, NULL,
                                                 &self.messenger));
    create_renderer();
    self.gate = create_timeline(&vk.context);
    return vk.context.properties.deviceName;
}

static void let_run(uint64_t frame)
{
    if (frame <= self.last_let_run)
        return;
    self.last_let_run = frame;
    VkSemaphoreSignalInfo go = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, self.gate, frame};
    VK(vkSignalSemaphore(vk.context.device, &go));
}

/* A test that fails leaves frames waiting, and the next would hang behind them. */
static void empty_queue(void)
{
    let_run(self.last_frame);
    VK(vkQueueWaitIdle(vk.context.queue));
}

/* Validation names any object that is left as the device goes. */
static void stop(void)
{
    empty_queue();
    vkDestroySemaphore(vk.context.device, self.gate, NULL);
    renderer_destroy(&vk.renderer);
    vkDestroyDevice(vk.context.device, NULL);
    vk.context.device = VK_NULL_HANDLE;
    EXTENSION(vkDestroyDebugUtilsMessengerEXT)(vk.context.instance, self.messenger, NULL);
    vulkan_context_close(&vk.context);
}

/* ---- The back end ---- */

static VkResult create_page(void *user, const VkImageCreateInfo *info, VkImage *image,
                            void **allocation)
{
    uint32_t *left = user;
    VkDeviceMemory *memory = *left ? malloc(sizeof *memory) : NULL;
    if (!memory)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    --*left;
    *memory = create_image(&vk.context, info, image);
    *allocation = memory;
    return VK_SUCCESS;
}

static void destroy_page(void *user, VkImage image, void *allocation)
{
    ++*(uint32_t *)user;
    vkDestroyImage(vk.context.device, image, NULL);
    vkFreeMemory(vk.context.device, *(VkDeviceMemory *)allocation, NULL);
    free(allocation);
}

static const ag_backend *open_helper(const device_options *options)
{
    vk.faults = (vulkan_faults){0};
    vk.desc = (ag_vulkan_desc){
        .struct_size = sizeof vk.desc,
        .flags = options->layered ? AG_VULKAN_ARRAY : 0,
        .staging_bytes = options->staging_bytes,
        .copy_mode = options->copy_mode,
        .timeline = vk.renderer.timeline,
        .instance = vk.context.instance,
        .physical_device = vk.context.physical_device,
        .device = vk.context.device,
        .get_instance_proc_addr = find_on_instance,
        .allocator = options->allocator,
        .logger = options->logger,
        .user = options->textures_left,
        .create_image = options->textures_left ? create_page : NULL,
        .destroy_image = options->textures_left ? destroy_page : NULL,
    };
    vk.desc.page_stages = vk.choices.page_stages;
    if (!vk.desc.page_stages && !options->layered)
        vk.desc.page_stages = VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT;
    if (vk.choices.has_desc_of_1_0)
        vk.desc.struct_size = offsetof(ag_vulkan_desc, page_stages);
    vk.allocations = vk.awaited_stages = vk.held_stages = 0;
    empty_queue();
    self.frames_before = self.last_frame;
    renderer_reset(&vk.renderer);
    return ag_vulkan_create(&vk.desc, &vk.vulkan) == AG_OK ? ag_vulkan_backend(vk.vulkan) : NULL;
}

static void close_helper(void)
{
    TRY(ag_vulkan_destroy(vk.vulkan));
    vk.choices = (vulkan_choices){0};
}

static ag_status flush(ag_atlas *atlas, uint64_t frame)
{
    frame += self.frames_before;
    ag_status status = ag_vulkan_begin(vk.vulkan, renderer_begin(&vk.renderer, frame), frame);
    if (status == AG_OK)
        status = ag_atlas_flush(atlas, NULL, NULL);
    ag_vulkan_end(vk.vulkan);
    return status;
}

static void draw(const scene *drawn)
{
    scene renumbered = *drawn;
    self.last_frame = renumbered.frame += self.frames_before;
    if (!vk.faults.skip_draws)
        renderer_draw(&vk.renderer, vk.vulkan, &renumbered);
    renderer_submit(&vk.renderer, renumbered.frame, self.gate);
}

static void drop(uint64_t frame)
{
    ag_vulkan_cancel(vk.vulkan, frame + self.frames_before);
}

static const uint8_t *finish(uint64_t frame)
{
    frame += self.frames_before;
    /* Newer layers see no hazard with a frame that the host has waited for. Older ones lose
     * track of a timeline that skips a value. */
    let_run(vk.expects_complaints && has_newer_layer() ? self.last_frame : frame);
    const uint8_t *canvas = renderer_wait(&vk.renderer, frame);
    if (frame == self.last_frame) /* which lets validation forget what it has seen */
        VK(vkQueueWaitIdle(vk.context.queue));
    (void)ag_vulkan_poll(vk.vulkan);
    return canvas;
}

static void lose_device(ag_atlas *atlas)
{
    (void)atlas;
    vk.faults.device_is_lost = true;
}

/* The device is the same one, but the images are new. */
static ag_status recover(ag_atlas *atlas)
{
    ag_vulkan *old = vk.vulkan;
    vk.faults = (vulkan_faults){0};
    TRY(ag_vulkan_create(&vk.desc, &vk.vulkan));
    ag_status status = ag_atlas_recover(atlas, ag_vulkan_backend(vk.vulkan));
    TRY(ag_vulkan_destroy(old));
    return status;
}

static void skip_copies(void)
{
    vk.faults.skip_copies = true;
}

static uint32_t take_complaints(void)
{
    return atomic_exchange(&self.complaints, 0);
}

static uint64_t texture_of_page(uint32_t index)
{
    return (uint64_t)ag_vulkan_get_page(vk.vulkan, index).image;
}

const test_device vulkan_device = {
    .name = "vulkan",
    .is_gpu = true,
    .has_fences = true,
    .start = start,
    .stop = stop,
    .open = open_helper,
    .close = close_helper,
    .flush = flush,
    .draw = draw,
    .drop = drop,
    .finish = finish,
    .lose_device = lose_device,
    .recover = recover,
    .skip_copies = skip_copies,
    .take_complaints = take_complaints,
    .texture_of_page = texture_of_page,
};
