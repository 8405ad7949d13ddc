#ifndef AG_BACKEND_VULKAN_DRIVER_H
#define AG_BACKEND_VULKAN_DRIVER_H

#define VK_NO_PROTOTYPES
#include "atlasgate/vulkan.h"
#include "backend/gpu/helper.h"

#define AG_VULKAN_INSTANCE_FUNCTIONS(X)                                                            \
    X(GetDeviceProcAddr)                                                                           \
    X(GetPhysicalDeviceImageFormatProperties)                                                      \
    X(GetPhysicalDeviceMemoryProperties)                                                           \
    X(GetPhysicalDeviceProperties)

#define AG_VULKAN_DEVICE_FUNCTIONS(X)                                                              \
    X(AllocateMemory)                                                                              \
    X(BindBufferMemory)                                                                            \
    X(BindImageMemory)                                                                             \
    X(CmdCopyBufferToImage)                                                                        \
    X(CmdCopyImage)                                                                                \
    X(CmdPipelineBarrier)                                                                          \
    X(CreateBuffer)                                                                                \
    X(CreateImage)                                                                                 \
    X(CreateImageView)                                                                             \
    X(DestroyBuffer)                                                                               \
    X(DestroyImage)                                                                                \
    X(DestroyImageView)                                                                            \
    X(FreeMemory)                                                                                  \
    X(GetBufferMemoryRequirements)                                                                 \
    X(GetImageMemoryRequirements)                                                                  \
    X(GetSemaphoreCounterValue)                                                                    \
    X(MapMemory)

typedef struct ag_vulkan_functions {
#define AG_MEMBER(name) PFN_vk##name name;
    AG_VULKAN_INSTANCE_FUNCTIONS(AG_MEMBER)
    AG_VULKAN_DEVICE_FUNCTIONS(AG_MEMBER)
#undef AG_MEMBER
} ag_vulkan_functions;

typedef struct ag_vulkan_texture {
    VkImage image;
    VkImageView view;
    VkDeviceMemory memory; /* unless the host made the image */
    void *allocation;      /* if it did */
    uint64_t prepared_at;  /* the value of the commands that give it its layout; 0 if none do */
} ag_vulkan_texture;

typedef struct ag_vulkan_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    void *mapped;
} ag_vulkan_buffer;

struct ag_vulkan {
    ag_gpu gpu;
    ag_vulkan_desc desc;
    ag_vulkan_functions call;
    VkFormat format;
    uint32_t allocations, most_allocations; /* the helper's own, and the device's limit */
    uint64_t reached;                       /* by the timeline, when it was last read */

    VkCommandBuffer commands; /* from begin to end */
    uint64_t value;
    /* What transfers have waited for since the driver was entered; 0 before the first. */
    VkPipelineStageFlags awaited;
    void *regions; /* for the arguments of one copy command */
    size_t region_bytes;
};

static inline ag_vulkan *ag_vulkan_of(ag_gpu *gpu)
{
    return AG_CONTAINER(gpu, ag_vulkan, gpu);
}

/* The functions of ag_gpu_driver: in resources.c, */
ag_status ag_vulkan_check(ag_gpu *gpu);
void *ag_vulkan_create_texture(ag_gpu *gpu, ag_gpu_extent extent);
void ag_vulkan_destroy_texture(ag_gpu *gpu, void *texture);
void *ag_vulkan_create_buffer(ag_gpu *gpu, size_t bytes);
void ag_vulkan_destroy_buffer(ag_gpu *gpu, void *buffer);

/* and in commands.c. */
void ag_vulkan_enter(ag_gpu *gpu);
void ag_vulkan_leave(ag_gpu *gpu);
void ag_vulkan_prepare_texture(ag_gpu *gpu, void *texture);
bool ag_vulkan_transfer(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                        ag_gpu_staging staging);

#endif
