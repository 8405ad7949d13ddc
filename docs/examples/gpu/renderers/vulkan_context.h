/* What any Vulkan program has already: a device and a queue. Nothing here is about atlases. */
#ifndef VULKAN_CONTEXT_H
#define VULKAN_CONTEXT_H

#include "../../example.h"

#include <vulkan/vulkan.h>

#define VK(call) EXPECT((call) == VK_SUCCESS)

typedef struct vulkan_context {
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    VkQueue queue; /* of family 0 */
} vulkan_context;

/** A buffer that both the CPU and the GPU can use. */
typedef struct shared_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *mapped;
} shared_buffer;

/** `info` may name layers and extensions. False if there is no such driver. */
bool vulkan_context_open(vulkan_context *context, VkInstanceCreateInfo info);
void vulkan_context_close(const vulkan_context *context);

VkSemaphore create_timeline(const vulkan_context *context);
VkDeviceMemory create_image(const vulkan_context *context, const VkImageCreateInfo *info,
                            VkImage *image);
shared_buffer create_buffer(const vulkan_context *context, size_t bytes, VkBufferUsageFlags usage);
void destroy_buffer(const vulkan_context *context, shared_buffer buffer);

#endif
