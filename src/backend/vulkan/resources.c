/* Images, buffers and their memory. */
#include "backend/vulkan/driver.h"

#define PAGE_USAGE                                                                                 \
    (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT)

static VkFormat format_of(const ag_page_spec *spec)
{
    static const VkFormat linear_and_srgb[][2] = {
        [AG_FORMAT_RGBA8] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R8G8B8A8_SRGB},
        [AG_FORMAT_BGRA8] = {VK_FORMAT_B8G8R8A8_UNORM, VK_FORMAT_B8G8R8A8_SRGB},
        [AG_FORMAT_R8] = {VK_FORMAT_R8_UNORM, VK_FORMAT_R8_SRGB},
        [AG_FORMAT_RG8] = {VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8_SRGB},
        [AG_FORMAT_RGBA16F] = {VK_FORMAT_R16G16B16A16_SFLOAT},
        [AG_FORMAT_BC1] = {VK_FORMAT_BC1_RGBA_UNORM_BLOCK, VK_FORMAT_BC1_RGBA_SRGB_BLOCK},
        [AG_FORMAT_BC2] = {VK_FORMAT_BC2_UNORM_BLOCK, VK_FORMAT_BC2_SRGB_BLOCK},
        [AG_FORMAT_BC3] = {VK_FORMAT_BC3_UNORM_BLOCK, VK_FORMAT_BC3_SRGB_BLOCK},
        [AG_FORMAT_BC4] = {VK_FORMAT_BC4_UNORM_BLOCK},
        [AG_FORMAT_BC5] = {VK_FORMAT_BC5_UNORM_BLOCK},
        [AG_FORMAT_BC6H] = {VK_FORMAT_BC6H_UFLOAT_BLOCK},
        [AG_FORMAT_BC7] = {VK_FORMAT_BC7_UNORM_BLOCK, VK_FORMAT_BC7_SRGB_BLOCK},
        [AG_FORMAT_ETC2_RGB8] = {VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK,
                                 VK_FORMAT_ETC2_R8G8B8_SRGB_BLOCK},
        [AG_FORMAT_ETC2_RGBA8] = {VK_FORMAT_ETC2_R8G8B8A8_UNORM_BLOCK,
                                  VK_FORMAT_ETC2_R8G8B8A8_SRGB_BLOCK},
        [AG_FORMAT_ASTC_4X4] = {VK_FORMAT_ASTC_4x4_UNORM_BLOCK, VK_FORMAT_ASTC_4x4_SRGB_BLOCK},
        [AG_FORMAT_ASTC_5X5] = {VK_FORMAT_ASTC_5x5_UNORM_BLOCK, VK_FORMAT_ASTC_5x5_SRGB_BLOCK},
        [AG_FORMAT_ASTC_6X6] = {VK_FORMAT_ASTC_6x6_UNORM_BLOCK, VK_FORMAT_ASTC_6x6_SRGB_BLOCK},
        [AG_FORMAT_ASTC_8X8] = {VK_FORMAT_ASTC_8x8_UNORM_BLOCK, VK_FORMAT_ASTC_8x8_SRGB_BLOCK},
    };
    if ((size_t)spec->format >= sizeof linear_and_srgb / sizeof *linear_and_srgb)
        return VK_FORMAT_UNDEFINED;
    return linear_and_srgb[spec->format][(spec->flags & AG_PAGES_SRGB) != 0];
}

/* An atlas whose cap is past the limit works until it gets there, so this only warns. */
static void read_allocation_limit(ag_vulkan *vulkan)
{
    const ag_gpu *gpu = &vulkan->gpu;
    VkPhysicalDeviceProperties device;
    vulkan->call.GetPhysicalDeviceProperties(vulkan->desc.physical_device, &device);
    vulkan->most_allocations = device.limits.maxMemoryAllocationCount;
    uint32_t others = 1 + (gpu->backend.copy_mode == AG_COPY_THROUGH_SCRATCH); /* ring, scratch */
    if (!gpu->layered && !vulkan->desc.create_image &&
        gpu->spec.max_pages + others > vulkan->most_allocations)
        ag_log(&gpu->logger, AG_LOG_WARNING,
               "%u pages and their staging would pass the device's maxMemoryAllocationCount of %u: "
               "use larger pages, AG_VULKAN_ARRAY or create_image",
               gpu->spec.max_pages, vulkan->most_allocations);
}

ag_status ag_vulkan_check(ag_gpu *gpu)
{
    ag_vulkan *vulkan = ag_vulkan_of(gpu);
    const ag_page_spec *spec = &gpu->spec;
    VkImageFormatProperties limits;
    char name[32];
    read_allocation_limit(vulkan);
    vulkan->format = format_of(spec);
    if (vulkan->format == VK_FORMAT_UNDEFINED ||
        vulkan->call.GetPhysicalDeviceImageFormatProperties(
            vulkan->desc.physical_device, vulkan->format, VK_IMAGE_TYPE_2D, VK_IMAGE_TILING_OPTIMAL,
            PAGE_USAGE, 0, &limits) != VK_SUCCESS)
        return AG_REFUSE(&gpu->logger, AG_UNSUPPORTED, "the device cannot sample and copy %s",
                         ag_gpu_format_name(spec, name));
    if (spec->levels > limits.maxMipLevels)
        return AG_REFUSE(&gpu->logger, AG_UNSUPPORTED, "the device allows %u levels, not %u",
                         limits.maxMipLevels, spec->levels);
    return ag_gpu_check_extent(gpu, (ag_gpu_extent){limits.maxExtent.width, limits.maxExtent.height,
                                                    limits.maxArrayLayers});
}

/* Takes the first memory type that has `properties` and room. A driver need not notice that it is
 * asked for more allocations than it allows, so they are counted here. */
static VkResult allocate(ag_vulkan *vulkan, VkMemoryRequirements needs,
                         VkMemoryPropertyFlags properties, VkMemoryDedicatedAllocateInfo owner,
                         VkDeviceMemory *memory)
{
    if (vulkan->allocations >= vulkan->most_allocations)
        return VK_ERROR_TOO_MANY_OBJECTS;
    VkPhysicalDeviceMemoryProperties has;
    vulkan->call.GetPhysicalDeviceMemoryProperties(vulkan->desc.physical_device, &has);
    owner.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO;
    VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    for (uint32_t i = 0; i < has.memoryTypeCount && result == VK_ERROR_OUT_OF_DEVICE_MEMORY; i++) {
        VkMemoryType type = has.memoryTypes[i];
        if (!(needs.memoryTypeBits >> i & 1) || (type.propertyFlags & properties) != properties ||
            (type.propertyFlags & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD) ||
            needs.size > has.memoryHeaps[type.heapIndex].size)
            continue;
        VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &owner, needs.size, i};
        VkDeviceMemory made;
        result = vulkan->call.AllocateMemory(vulkan->desc.device, &info,
                                             vulkan->desc.vulkan_allocator, &made);
        if (result == VK_SUCCESS)
            *memory = made;
    }
    vulkan->allocations += result == VK_SUCCESS;
    return result;
}

static void free_memory(ag_vulkan *vulkan, VkDeviceMemory memory)
{
    vulkan->allocations -= memory != VK_NULL_HANDLE;
    vulkan->call.FreeMemory(vulkan->desc.device, memory, vulkan->desc.vulkan_allocator);
}

static const char *cause_of(VkResult result)
{
    return result == VK_ERROR_TOO_MANY_OBJECTS ? ": maxMemoryAllocationCount is reached" : "";
}

/* A call that fails leaves its output undefined, so each handle is kept only after success. */
static VkResult create_image(ag_vulkan *vulkan, const VkImageCreateInfo *info,
                             ag_vulkan_texture *texture)
{
    const ag_vulkan_desc *desc = &vulkan->desc;
    VkImage image;
    VkResult result =
        desc->create_image
            ? desc->create_image(desc->user, info, &image, &texture->allocation)
            : vulkan->call.CreateImage(desc->device, info, desc->vulkan_allocator, &image);
    if (result != VK_SUCCESS)
        return result;
    texture->image = image;
    if (desc->create_image)
        return VK_SUCCESS;
    VkMemoryRequirements needs;
    vulkan->call.GetImageMemoryRequirements(desc->device, image, &needs);
    result = allocate(vulkan, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                      (VkMemoryDedicatedAllocateInfo){.image = image}, &texture->memory);
    if (result != VK_SUCCESS)
        return result;
    return vulkan->call.BindImageMemory(desc->device, image, texture->memory, 0);
}

static VkResult fill_texture(ag_vulkan *vulkan, ag_gpu_extent extent, ag_vulkan_texture *texture)
{
    VkImageCreateInfo image_info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = vulkan->format,
        .extent = {extent.width, extent.height, 1},
        .mipLevels = vulkan->gpu.spec.levels,
        .arrayLayers = extent.layers ? extent.layers : 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .tiling = VK_IMAGE_TILING_OPTIMAL,
        .usage = PAGE_USAGE,
    };
    VkResult result = create_image(vulkan, &image_info, texture);
    if (result != VK_SUCCESS)
        return result;
    VkImageViewCreateInfo view_info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = texture->image,
        .viewType = extent.layers ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
        .format = vulkan->format,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, image_info.mipLevels, 0,
                             image_info.arrayLayers},
    };
    VkImageView view;
    result = vulkan->call.CreateImageView(vulkan->desc.device, &view_info,
                                          vulkan->desc.vulkan_allocator, &view);
    if (result == VK_SUCCESS)
        texture->view = view;
    return result;
}

void *ag_vulkan_create_texture(ag_gpu *gpu, ag_gpu_extent extent)
{
    ag_vulkan_texture *texture = ag_alloc_zeroed(&gpu->heap, sizeof *texture);
    if (!texture)
        return NULL;
    VkResult result = fill_texture(ag_vulkan_of(gpu), extent, texture);
    if (result == VK_SUCCESS)
        return texture;
    ag_log(&gpu->logger, AG_LOG_WARNING, "no memory for an image of %ux%ux%u (VkResult %d)%s",
           extent.width, extent.height, extent.layers ? extent.layers : 1, (int)result,
           cause_of(result));
    ag_vulkan_destroy_texture(gpu, texture);
    return NULL;
}

void ag_vulkan_destroy_texture(ag_gpu *gpu, void *texture)
{
    ag_vulkan *vulkan = ag_vulkan_of(gpu);
    const ag_vulkan_desc *desc = &vulkan->desc;
    ag_vulkan_texture *own = texture;
    vulkan->call.DestroyImageView(desc->device, own->view, desc->vulkan_allocator);
    if (!desc->destroy_image) {
        vulkan->call.DestroyImage(desc->device, own->image, desc->vulkan_allocator);
        free_memory(vulkan, own->memory);
    } else if (own->image) {
        desc->destroy_image(desc->user, own->image, own->allocation);
    }
    ag_free(&gpu->heap, own, sizeof *own);
}

static VkResult fill_buffer(ag_vulkan *vulkan, size_t bytes, ag_vulkan_buffer *staging)
{
    VkDevice device = vulkan->desc.device;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = bytes,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT,
    };
    VkBuffer buffer;
    VkResult result =
        vulkan->call.CreateBuffer(device, &info, vulkan->desc.vulkan_allocator, &buffer);
    if (result != VK_SUCCESS)
        return result;
    staging->buffer = buffer;
    VkMemoryRequirements needs;
    vulkan->call.GetBufferMemoryRequirements(device, buffer, &needs);
    result = allocate(vulkan, needs,
                      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                      (VkMemoryDedicatedAllocateInfo){.buffer = buffer}, &staging->memory);
    if (result == VK_SUCCESS)
        result = vulkan->call.BindBufferMemory(device, buffer, staging->memory, 0);
    if (result != VK_SUCCESS)
        return result;
    return vulkan->call.MapMemory(device, staging->memory, 0, VK_WHOLE_SIZE, 0, &staging->mapped);
}

void *ag_vulkan_create_buffer(ag_gpu *gpu, size_t bytes)
{
    ag_vulkan_buffer *buffer = ag_alloc_zeroed(&gpu->heap, sizeof *buffer);
    if (!buffer)
        return NULL;
    VkResult result = fill_buffer(ag_vulkan_of(gpu), bytes, buffer);
    if (result == VK_SUCCESS)
        return buffer;
    ag_log(&gpu->logger, AG_LOG_WARNING, "no memory for %zu bytes of staging (VkResult %d)%s",
           bytes, (int)result, cause_of(result));
    ag_vulkan_destroy_buffer(gpu, buffer);
    return NULL;
}

void ag_vulkan_destroy_buffer(ag_gpu *gpu, void *buffer)
{
    ag_vulkan *vulkan = ag_vulkan_of(gpu);
    ag_vulkan_buffer *own = buffer;
    vulkan->call.DestroyBuffer(vulkan->desc.device, own->buffer, vulkan->desc.vulkan_allocator);
    free_memory(vulkan, own->memory);
    ag_free(&gpu->heap, own, sizeof *own);
}
