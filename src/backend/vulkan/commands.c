/* What is recorded. Pages stay in the GENERAL layout: a copy within one image needs it, and a
 * change of layout would rewrite the texels that other frames are drawing. So plain memory barriers
 * do: one before each stage of transfers, and one after the last. */
#include "backend/vulkan/driver.h"

#include "base/geometry.h"

#define TRANSFER_ACCESS (VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT)

static void barrier(const ag_vulkan *vulkan, VkPipelineStageFlags before,
                    VkPipelineStageFlags after, VkAccessFlags access_after)
{
    VkMemoryBarrier memory = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        /* The host may have drawn what is to be imported. */
        .srcAccessMask = before == VK_PIPELINE_STAGE_TRANSFER_BIT ? VK_ACCESS_TRANSFER_WRITE_BIT
                                                                  : VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = access_after,
    };
    vulkan->call.CmdPipelineBarrier(vulkan->commands, before, after, 0, 1, &memory, 0, NULL, 0,
                                    NULL);
}

/* The first waits for earlier draws too: to Vulkan, sampling an image reads all of it. What is
 * imported may have been drawn in any stage. */
static void barrier_before_transfers(ag_vulkan *vulkan, bool imports)
{
    VkPipelineStageFlags stages = vulkan->desc.page_stages;
    stages = imports || !stages ? VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
                                : stages | VK_PIPELINE_STAGE_TRANSFER_BIT;
    bool is_awaited =
        vulkan->awaited == stages || vulkan->awaited == VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    barrier(vulkan, is_awaited ? VK_PIPELINE_STAGE_TRANSFER_BIT : stages,
            VK_PIPELINE_STAGE_TRANSFER_BIT, TRANSFER_ACCESS);
    if (!is_awaited)
        vulkan->awaited = stages;
}

void ag_vulkan_enter(ag_gpu *gpu)
{
    ag_vulkan_of(gpu)->awaited = 0;
}

/* The stages that transfers waited for are those that must wait for them. */
void ag_vulkan_leave(ag_gpu *gpu)
{
    const ag_vulkan *vulkan = ag_vulkan_of(gpu);
    if (vulkan->awaited)
        barrier(vulkan, VK_PIPELINE_STAGE_TRANSFER_BIT, vulkan->awaited, VK_ACCESS_MEMORY_READ_BIT);
}

void ag_vulkan_prepare_texture(ag_gpu *gpu, void *texture)
{
    const ag_vulkan *vulkan = ag_vulkan_of(gpu);
    ag_vulkan_texture *own = texture;
    VkImageMemoryBarrier layout = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = own->image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, VK_REMAINING_MIP_LEVELS, 0,
                             VK_REMAINING_ARRAY_LAYERS},
    };
    vulkan->call.CmdPipelineBarrier(vulkan->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                    VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1,
                                    &layout);
    own->prepared_at = vulkan->value;
}

static VkImage image_of(const ag_gpu_page *page)
{
    return page ? ((const ag_vulkan_texture *)page->texture)->image : VK_NULL_HANDLE;
}

static VkImage source_of(const ag_gpu_transfer *transfer)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the handle is a pointer where those are wide. */
    return transfer->host_texture ? (VkImage)transfer->host_texture : image_of(transfer->from);
}

static VkImageSubresourceLayers layer_of(const ag_gpu_page *page, uint32_t level)
{
    return (VkImageSubresourceLayers){VK_IMAGE_ASPECT_COLOR_BIT, level, page ? page->layer : 0, 1};
}

static VkOffset3D corner_of(ag_rect rect)
{
    return (VkOffset3D){(int32_t)rect.x, (int32_t)rect.y, 0};
}

static void record_uploads(const ag_vulkan *vulkan, const ag_gpu_transfer *uploads, uint32_t count,
                           ag_gpu_staging staging)
{
    VkBufferImageCopy *regions = vulkan->regions;
    for (uint32_t i = 0; i < count; i++)
        regions[i] = (VkBufferImageCopy){
            .bufferOffset = staging.offset + uploads[i].offset,
            .imageSubresource = layer_of(uploads[i].to, uploads[i].level),
            .imageOffset = corner_of(uploads[i].region),
            .imageExtent = {uploads[i].region.width, uploads[i].region.height, 1},
        };
    vulkan->call.CmdCopyBufferToImage(
        vulkan->commands, ((const ag_vulkan_buffer *)staging.buffer)->buffer, image_of(uploads->to),
        VK_IMAGE_LAYOUT_GENERAL, count, regions);
}

static void record_copies(const ag_vulkan *vulkan, const ag_gpu_transfer *copies, uint32_t count)
{
    VkImageCopy *regions = vulkan->regions;
    for (uint32_t i = 0; i < count; i++)
        regions[i] = (VkImageCopy){
            .srcSubresource = layer_of(copies[i].from, copies[i].level),
            .srcOffset = corner_of(copies[i].source),
            .dstSubresource = layer_of(copies[i].to, copies[i].level),
            .dstOffset = corner_of(copies[i].region),
            .extent = {copies[i].region.width, copies[i].region.height, 1},
        };
    vulkan->call.CmdCopyImage(vulkan->commands, source_of(copies), VK_IMAGE_LAYOUT_GENERAL,
                              image_of(copies->to), VK_IMAGE_LAYOUT_GENERAL, count, regions);
}

static bool share_a_command(const ag_gpu_transfer *a, const ag_gpu_transfer *b)
{
    return a->stage == b->stage && image_of(a->to) == image_of(b->to) &&
           source_of(a) == source_of(b);
}

bool ag_vulkan_transfer(ag_gpu *gpu, const ag_gpu_transfer *transfers, size_t count,
                        ag_gpu_staging staging)
{
    ag_vulkan *vulkan = ag_vulkan_of(gpu);
    size_t bytes = count * AG_MAX(sizeof(VkImageCopy), sizeof(VkBufferImageCopy));
    if (!ag_grow(&gpu->heap, &vulkan->regions, &vulkan->region_bytes, bytes, 1))
        return false;
    char *mapped = ((const ag_vulkan_buffer *)staging.buffer)->mapped;
    ag_gpu_write_uploads(transfers, count, mapped + staging.offset);

    bool imports = false;
    for (size_t i = 0; i < count; i++)
        imports |= transfers[i].host_texture != 0;

    /* The validation layer (1.3.239) takes disjoint blocks to overlap unless one command has both.
     * A batch has few commands, so parting them costs little, and keeps the host's log quiet. */
    bool parts_commands = ag_format_block(gpu->spec.format).width > 1;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && share_a_command(&transfers[first], &transfers[end]))
            end++;
        if (first == 0 || parts_commands || transfers[first].stage != transfers[first - 1].stage)
            barrier_before_transfers(vulkan, imports);
        if (transfers[first].op->kind != AG_OP_UPLOAD)
            record_copies(vulkan, &transfers[first], (uint32_t)(end - first));
        else
            record_uploads(vulkan, &transfers[first], (uint32_t)(end - first), staging);
    }
    return true;
}
