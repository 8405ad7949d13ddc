/* A Vulkan device without a window, through a loader that is opened when it is first needed. It has
 * one command buffer, which is always recording, and one buffer that the CPU can read. */
#ifndef AG_CLI_GPU_VULKAN_DEVICE_H
#define AG_CLI_GPU_VULKAN_DEVICE_H

#include "cli/common/failure.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

typedef struct vulkan_device {
    PFN_vkGetInstanceProcAddr get_proc_address;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    uint32_t queue_family;
    VkDevice handle;
    VkSemaphore timeline; /* no submission signals it, so that work can seem to finish late */
    VkCommandPool pool;
    VkCommandBuffer commands;

    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
    size_t buffer_bytes;
} vulkan_device;

/* A function of Vulkan's, by name. */
#define VULKAN(device, name)                                                                       \
    ((PFN_vk##name)(device)->get_proc_address((device)->instance, "vk" #name))

/* `device` starts as zeros. Close it whatever this returns. */
bool vulkan_device_open(vulkan_device *device, failure *why);
void vulkan_device_close(vulkan_device *device);

/* Makes the buffer at least this large. */
bool vulkan_device_reserve(vulkan_device *device, size_t bytes, failure *why);
/* Submits the commands, waits for them, and starts recording again. */
bool vulkan_device_run(vulkan_device *device, failure *why);
bool vulkan_device_signal(vulkan_device *device, uint64_t value, failure *why);

#endif
