#include "vulkan_renderer.h"

void renderer_reset(vulkan_renderer *renderer)
{
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        memset(renderer->frames[i].table.mapped, 0, TABLE_ROWS * sizeof(ag_table_row));
        renderer->frames[i].table_epoch = 0;
    }
}

VkCommandBuffer renderer_begin(vulkan_renderer *renderer, uint64_t frame)
{
    const vulkan_frame *own = &renderer->frames[frame % FRAMES_IN_FLIGHT];
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK(vkResetCommandBuffer(own->commands, 0));
    VK(vkResetDescriptorPool(renderer->context->device, own->descriptors, 0));
    VK(vkBeginCommandBuffer(own->commands, &info));
    return own->commands;
}

static void draw_from(const vulkan_renderer *renderer, const scene *drawn, VkImageView view,
                      uint32_t bound_page)
{
    const vulkan_frame *own = &renderer->frames[drawn->frame % FRAMES_IN_FLIGHT];
    VkDescriptorSet set;
    VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                        own->descriptors, 1, &renderer->set_layout};
    VK(vkAllocateDescriptorSets(renderer->context->device, &info, &set));
    VkDescriptorBufferInfo table = {own->table.handle, 0, VK_WHOLE_SIZE};
    VkDescriptorImageInfo page = {renderer->sampler, view, VK_IMAGE_LAYOUT_GENERAL};
    VkWriteDescriptorSet writes[] = {
        {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, set, 0, 0, 1,
         VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, NULL, &table, NULL},
        {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, set, 1, 0, 1,
         VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, &page, NULL, NULL},
    };
    vkUpdateDescriptorSets(renderer->context->device, 2, writes, 0, NULL);
    vkCmdBindDescriptorSets(own->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, renderer->layout, 0, 1,
                            &set, 0, NULL);
    vkCmdPushConstants(own->commands, renderer->layout, VK_SHADER_STAGE_VERTEX_BIT, 0,
                       sizeof bound_page, &bound_page);
    vkCmdDraw(own->commands, 4, drawn->quad_count, 0, 0);
}

static void read_canvas(const vulkan_renderer *renderer, const vulkan_frame *own)
{
    VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                             .imageExtent = {CANVAS_SIDE, CANVAS_SIDE, 1}};
    vkCmdCopyImageToBuffer(own->commands, renderer->canvas, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           own->pixels.handle, 1, &all);
    VkBufferMemoryBarrier written = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
        .buffer = own->pixels.handle,
        .size = VK_WHOLE_SIZE,
    };
    vkCmdPipelineBarrier(own->commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                         VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 1,
                         &written, 0, NULL);
}

void renderer_draw(vulkan_renderer *renderer, const ag_vulkan *vulkan, const scene *drawn)
{
    vulkan_frame *own = &renderer->frames[drawn->frame % FRAMES_IN_FLIGHT];
    TRY(ag_snapshot_update_table(drawn->snapshot, own->table.mapped, TABLE_ROWS, &own->table_epoch,
                                 NULL, NULL));
    EXPECT(drawn->quad_count <= MOST_QUADS);
    memcpy(own->quads.mapped, drawn->quads, drawn->quad_count * sizeof(quad));

    VkRenderPassBeginInfo pass = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = renderer->pass,
        .framebuffer = renderer->framebuffer,
        .renderArea.extent = {CANVAS_SIDE, CANVAS_SIDE},
        .clearValueCount = 1,
        .pClearValues = &(VkClearValue){.color.float32 = {0}},
    };
    vkCmdBeginRenderPass(own->commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdBindPipeline(own->commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      renderer->pipelines[drawn->layered]);
    vkCmdBindVertexBuffers(own->commands, 0, 1, &own->quads.handle, &(VkDeviceSize){0});
    for (uint32_t index = 0; index < (drawn->layered ? 1 : MOST_PAGES); index++) {
        ag_vulkan_page page = ag_vulkan_get_page(vulkan, index);
        if (page.view)
            draw_from(renderer, drawn, page.view, drawn->layered ? EVERY_PAGE : index);
    }
    vkCmdEndRenderPass(own->commands);
    read_canvas(renderer, own);
}

void renderer_submit(const vulkan_renderer *renderer, uint64_t frame, VkSemaphore start)
{
    const vulkan_frame *own = &renderer->frames[frame % FRAMES_IN_FLIGHT];
    uint32_t waits = start != VK_NULL_HANDLE;
    VkTimelineSemaphoreSubmitInfo values = {
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, waits, &frame, 1, &frame};
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .pNext = &values,
        .waitSemaphoreCount = waits,
        .pWaitSemaphores = &start,
        .pWaitDstStageMask = &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT},
        .commandBufferCount = 1,
        .pCommandBuffers = &own->commands,
        .signalSemaphoreCount = 1,
        .pSignalSemaphores = &renderer->timeline,
    };
    VK(vkEndCommandBuffer(own->commands));
    VK(vkQueueSubmit(renderer->context->queue, 1, &submit, VK_NULL_HANDLE));
}

const uint8_t *renderer_wait(const vulkan_renderer *renderer, uint64_t frame)
{
    VkSemaphoreWaitInfo wait = {
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &renderer->timeline, &frame};
    VK(vkWaitSemaphores(renderer->context->device, &wait, UINT64_MAX));
    return renderer->frames[frame % FRAMES_IN_FLIGHT].pixels.mapped;
}
