#include "vulkan_context.h"

static bool choose_device(vulkan_context *context)
{
    uint32_t devices = 1, families = 1;
    VkQueueFamilyProperties family;
    if (vkEnumeratePhysicalDevices(context->instance, &devices, &context->physical_device) < 0 ||
        devices == 0)
        return false;
    vkGetPhysicalDeviceProperties(context->physical_device, &context->properties);
    vkGetPhysicalDeviceQueueFamilyProperties(context->physical_device, &families, &family);
    return context->properties.apiVersion >= VK_API_VERSION_1_2 &&
           (family.queueFlags & VK_QUEUE_GRAPHICS_BIT);
}

bool vulkan_context_open(vulkan_context *context, VkInstanceCreateInfo info)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_2};
    info.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO;
    info.pApplicationInfo = &application;
    if (vkCreateInstance(&info, NULL, &context->instance) != VK_SUCCESS)
        return false;
    if (!choose_device(context)) {
        vkDestroyInstance(context->instance, NULL);
        return false;
    }

    VkPhysicalDeviceFeatures has;
    vkGetPhysicalDeviceFeatures(context->physical_device, &has);
    VkPhysicalDeviceFeatures features = {
        .textureCompressionBC = has.textureCompressionBC,
        .textureCompressionETC2 = has.textureCompressionETC2,
        .textureCompressionASTC_LDR = has.textureCompressionASTC_LDR,
    };
    VkPhysicalDeviceVulkan12Features newer_features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .timelineSemaphore = VK_TRUE,
    };
    VkDeviceQueueCreateInfo queue = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    VkDeviceCreateInfo device = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = &newer_features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .pEnabledFeatures = &features,
    };
    VK(vkCreateDevice(context->physical_device, &device, NULL, &context->device));
    vkGetDeviceQueue(context->device, 0, 0, &context->queue);
    return true;
}

void vulkan_context_close(const vulkan_context *context)
{
    vkDestroyDevice(context->device, NULL);
    vkDestroyInstance(context->instance, NULL);
}

VkSemaphore create_timeline(const vulkan_context *context)
{
    VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                      .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    VkSemaphore timeline;
    VK(vkCreateSemaphore(context->device, &info, NULL, &timeline));
    return timeline;
}

/* Takes the first type with all of `needed` and `liked`, or else with `needed`. */
static VkDeviceMemory allocate(const vulkan_context *context, VkMemoryRequirements needs,
                               VkMemoryPropertyFlags needed, VkMemoryPropertyFlags liked)
{
    VkPhysicalDeviceMemoryProperties has;
    vkGetPhysicalDeviceMemoryProperties(context->physical_device, &has);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, ~0u};
    for (int pass = 0; pass < 2; pass++, liked = 0)
        for (uint32_t type = 0; type < has.memoryTypeCount && info.memoryTypeIndex == ~0u; type++)
            if ((needs.memoryTypeBits >> type & 1) &&
                !((needed | liked) & ~has.memoryTypes[type].propertyFlags))
                info.memoryTypeIndex = type;
    VkDeviceMemory memory;
    VK(vkAllocateMemory(context->device, &info, NULL, &memory));
    return memory;
}

VkDeviceMemory create_image(const vulkan_context *context, const VkImageCreateInfo *info,
                            VkImage *image)
{
    VkMemoryRequirements needs;
    VK(vkCreateImage(context->device, info, NULL, image));
    vkGetImageMemoryRequirements(context->device, *image, &needs);
    VkDeviceMemory memory = allocate(context, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, 0);
    VK(vkBindImageMemory(context->device, *image, memory, 0));
    return memory;
}

shared_buffer create_buffer(const vulkan_context *context, size_t bytes, VkBufferUsageFlags usage)
{
    shared_buffer buffer;
    VkMemoryRequirements needs;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage};
    VK(vkCreateBuffer(context->device, &info, NULL, &buffer.handle));
    vkGetBufferMemoryRequirements(context->device, buffer.handle, &needs);
    buffer.memory = allocate(context, needs, VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                             VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    VK(vkBindBufferMemory(context->device, buffer.handle, buffer.memory, 0));
    VK(vkMapMemory(context->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped));
    return buffer;
}

void destroy_buffer(const vulkan_context *context, shared_buffer buffer)
{
    vkDestroyBuffer(context->device, buffer.handle, NULL);
    vkFreeMemory(context->device, buffer.memory, NULL);
}
