#include "cli/gpu/vulkan_device.h"

#include <dlfcn.h>
#include <string.h>

#define CALL(name, ...) VULKAN(device, name)(__VA_ARGS__)
#define TRY(name, ...) is_success(CALL(name, __VA_ARGS__), "vk" #name, why)

#define NO_DRIVER                                                                                  \
    "no driver offers Vulkan 1.2: install your GPU's, or Mesa's (mesa-vulkan-drivers on Debian)"

enum { MOST_DEVICES = 32, MOST_FAMILIES = 32 };

static bool is_success(VkResult result, const char *function, failure *why)
{
    switch (result) {
    case VK_SUCCESS:
        return true;
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return FAIL(why, NO_DRIVER);
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return FAIL(why, "%s ran out of memory", function);
    case VK_ERROR_DEVICE_LOST:
        return FAIL(why, "the Vulkan device was lost");
    default:
        return FAIL(why, "%s failed with VkResult %d", function, (int)result);
    }
}

static bool create_instance(vulkan_device *device, failure *why)
{
    /* It is never unloaded: drivers leave threads and exit handlers behind. */
    void *library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    void *entry = library ? dlsym(library, "vkGetInstanceProcAddr") : NULL;
    if (!entry)
        return FAIL(why, "cannot load Vulkan (libvulkan1 on Debian): %s", dlerror());
    memcpy(&device->get_proc_address, &entry, sizeof entry);

    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "atlasgate",
        .apiVersion = VK_API_VERSION_1_2,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
    };
    VkInstance instance;
    if (!TRY(CreateInstance, &info, NULL, &instance))
        return false;
    device->instance = instance;
    return true;
}

/* Takes the first GPU that will do, or else a driver that runs on the CPU. */
static bool choose_device(vulkan_device *device, failure *why)
{
    VkPhysicalDevice candidates[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    if (CALL(EnumeratePhysicalDevices, device->instance, &count, candidates) < 0)
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        VkQueueFamilyProperties families[MOST_FAMILIES];
        uint32_t family = 0, family_count = MOST_FAMILIES;
        CALL(GetPhysicalDeviceProperties, candidates[i], &properties);
        CALL(GetPhysicalDeviceQueueFamilyProperties, candidates[i], &family_count, families);
        while (family < family_count && !(families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT))
            family++;
        if (properties.apiVersion < VK_API_VERSION_1_2 || family == family_count)
            continue;
        device->physical_device = candidates[i];
        device->queue_family = family;
        if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
            break;
    }
    return device->physical_device || FAIL(why, NO_DRIVER);
}

static bool create_device(vulkan_device *device, failure *why)
{
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext =
            &(VkPhysicalDeviceTimelineSemaphoreFeatures){
                VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, NULL, VK_TRUE},
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos =
            &(VkDeviceQueueCreateInfo){VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0,
                                       device->queue_family, 1, &(float){1}},
    };
    VkDevice handle;
    if (!TRY(CreateDevice, device->physical_device, &info, NULL, &handle))
        return false;
    device->handle = handle;

    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                      VK_SEMAPHORE_TYPE_TIMELINE, 0};
    VkSemaphoreCreateInfo semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type, 0};
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0,
                                    device->queue_family};
    if (!TRY(CreateSemaphore, handle, &semaphore, NULL, &device->timeline) ||
        !TRY(CreateCommandPool, handle, &pool, NULL, &device->pool))
        return false;
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                            device->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    return TRY(AllocateCommandBuffers, handle, &commands, &device->commands);
}

static bool start_recording(const vulkan_device *device, failure *why)
{
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                     VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, NULL};
    return TRY(ResetCommandPool, device->handle, device->pool, 0) &&
           TRY(BeginCommandBuffer, device->commands, &info);
}

bool vulkan_device_open(vulkan_device *device, failure *why)
{
    return create_instance(device, why) && choose_device(device, why) &&
           create_device(device, why) && start_recording(device, why);
}

static void free_buffer(vulkan_device *device)
{
    CALL(DestroyBuffer, device->handle, device->buffer, NULL);
    CALL(FreeMemory, device->handle, device->memory, NULL);
    device->buffer = VK_NULL_HANDLE;
    device->memory = VK_NULL_HANDLE;
    device->buffer_bytes = 0;
}

void vulkan_device_close(vulkan_device *device)
{
    if (device->handle) {
        free_buffer(device);
        CALL(DestroyCommandPool, device->handle, device->pool, NULL);
        CALL(DestroySemaphore, device->handle, device->timeline, NULL);
        CALL(DestroyDevice, device->handle, NULL);
    }
    if (device->instance)
        CALL(DestroyInstance, device->instance, NULL);
}

/* Vulkan promises a coherent type; reading it is slow unless it is cached too. */
static uint32_t readable_memory_type(const vulkan_device *device, uint32_t allowed)
{
    VkPhysicalDeviceMemoryProperties memory;
    CALL(GetPhysicalDeviceMemoryProperties, device->physical_device, &memory);
    uint32_t coherent = 0;
    for (uint32_t type = 0; type < memory.memoryTypeCount; type++) {
        VkMemoryPropertyFlags flags = memory.memoryTypes[type].propertyFlags;
        if (!(allowed >> type & 1) || !(flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
            continue;
        if (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
            return type;
        coherent = type;
    }
    return coherent;
}

bool vulkan_device_reserve(vulkan_device *device, size_t bytes, failure *why)
{
    if (bytes <= device->buffer_bytes)
        return true;
    free_buffer(device);
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = bytes,
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    if (!TRY(CreateBuffer, device->handle, &info, NULL, &device->buffer))
        return false;
    VkMemoryRequirements needs;
    CALL(GetBufferMemoryRequirements, device->handle, device->buffer, &needs);
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size,
                                   readable_memory_type(device, needs.memoryTypeBits)};
    if (!TRY(AllocateMemory, device->handle, &memory, NULL, &device->memory) ||
        !TRY(BindBufferMemory, device->handle, device->buffer, device->memory, 0) ||
        !TRY(MapMemory, device->handle, device->memory, 0, VK_WHOLE_SIZE, 0, &device->mapped))
        return false;
    device->buffer_bytes = bytes;
    return true;
}

bool vulkan_device_run(vulkan_device *device, failure *why)
{
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &device->commands,
    };
    VkQueue queue;
    CALL(GetDeviceQueue, device->handle, device->queue_family, 0, &queue);
    return TRY(EndCommandBuffer, device->commands) &&
           TRY(QueueSubmit, queue, 1, &submit, VK_NULL_HANDLE) && TRY(QueueWaitIdle, queue) &&
           start_recording(device, why);
}

bool vulkan_device_signal(vulkan_device *device, uint64_t value, failure *why)
{
    VkSemaphoreSignalInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, device->timeline,
                                  value};
    return TRY(SignalSemaphore, device->handle, &info);
}
