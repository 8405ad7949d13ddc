#include "cli/gpu/vulkan_device.h"

#include "atlasgate/vulkan.h"
#include "cli/backend/backend.h"
#include "cli/gpu/readback.h"

#include <stdlib.h>

typedef struct vulkan_backend {
    cli_backend base;
    vulkan_device device;
    ag_vulkan *vulkan;
    ag_backend seam;               /* the helper's, but every drain has a command buffer */
    uint64_t submitted, signalled; /* values of the timeline */
} vulkan_backend;

static ag_status attach(void *user, ag_atlas *atlas, const ag_page_spec *spec)
{
    const ag_backend *helper = ag_vulkan_backend(((vulkan_backend *)user)->vulkan);
    return helper->attach(helper->user, atlas, spec);
}

static void detach(void *user)
{
    const ag_backend *helper = ag_vulkan_backend(((vulkan_backend *)user)->vulkan);
    helper->detach(helper->user);
}

/* Beginning can fail only by device loss, which the next poll tells of. */
static void drain(void *user)
{
    vulkan_backend *self = user;
    (void)ag_vulkan_begin(self->vulkan, self->device.commands, self->submitted + 1);
    ag_vulkan_end(self->vulkan);
}

static bool lose_device(vulkan_backend *self)
{
    ag_vulkan_device_lost(self->vulkan); /* so that the atlas can be destroyed */
    return false;
}

static bool submit(cli_backend *backend, uint64_t *fence, failure *why)
{
    vulkan_backend *self = (vulkan_backend *)backend;
    *fence = ++self->submitted;
    return vulkan_device_run(&self->device, why) || lose_device(self);
}

static bool pass_fence(cli_backend *backend, uint64_t fence, failure *why)
{
    vulkan_backend *self = (vulkan_backend *)backend;
    if (fence <= self->signalled)
        return true;
    self->signalled = fence;
    if (!vulkan_device_signal(&self->device, fence, why))
        return lose_device(self);
    return ag_vulkan_poll(self->vulkan) != AG_DEVICE_LOST ||
           FAIL(why, "the Vulkan device was lost");
}

/* A round ends when the staging ring is full, so there may be several. */
static bool finish(cli_backend *backend, failure *why)
{
    vulkan_backend *self = (vulkan_backend *)backend;
    for (uint64_t fence;;) {
        drain(self);
        ag_status status = ag_vulkan_poll(self->vulkan);
        if (status != AG_PENDING)
            return status == AG_OK || FAIL(why, "the Vulkan device was lost");
        if (!submit(backend, &fence, why) || !pass_fence(backend, fence, why))
            return false;
    }
}

static bool read_back(cli_backend *backend, readback *reads, size_t count, failure *why)
{
    vulkan_backend *self = (vulkan_backend *)backend;
    vulkan_device *device = &self->device;
    if (!vulkan_device_reserve(device, readback_bytes(reads, count), why))
        return false;
    PFN_vkCmdCopyImageToBuffer copy = VULKAN(device, CmdCopyImageToBuffer);
    size_t offset = 0;
    for (readback *read = reads; read < reads + count; read++) {
        ag_vulkan_page page = ag_vulkan_get_page(self->vulkan, read->page_index);
        if (!page.id)
            return FAIL(why, MISSING_PAGE, read->page_index);
        VkBufferImageCopy region = {
            .bufferOffset = offset,
            .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, page.layer, 1},
            .imageOffset = {(int32_t)read->rect.x, (int32_t)read->rect.y, 0},
            .imageExtent = {read->rect.width, read->rect.height, 1},
        };
        copy(device->commands, page.image, VK_IMAGE_LAYOUT_GENERAL, device->buffer, 1, &region);
        offset += place_readback(read, (const uint8_t *)device->mapped + offset);
    }
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_TRANSFER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    PFN_vkCmdPipelineBarrier barrier = VULKAN(device, CmdPipelineBarrier);
    barrier(device->commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
            &to_host, 0, NULL, 0, NULL);
    return vulkan_device_run(device, why);
}

static void close_backend(cli_backend *backend)
{
    vulkan_backend *self = (vulkan_backend *)backend;
    ag_vulkan_destroy(self->vulkan);
    vulkan_device_close(&self->device);
    free(self);
}

static bool create_helper(vulkan_backend *self, const ag_allocator *allocator, failure *why)
{
    ag_vulkan_desc desc = {
        .struct_size = sizeof desc,
        .timeline = self->device.timeline,
        .instance = self->device.instance,
        .physical_device = self->device.physical_device,
        .device = self->device.handle,
        .get_instance_proc_addr = self->device.get_proc_address,
        .allocator = allocator,
        .logger = &(ag_logger){.write = print_device_message},
    };
    return succeeded("create the Vulkan back end", ag_vulkan_create(&desc, &self->vulkan), why);
}

cli_backend *open_vulkan_backend(const ag_allocator *allocator, failure *why)
{
    vulkan_backend *self = calloc(1, sizeof *self);
    if (!self) {
        describe_failure(why, "no memory for the Vulkan back end");
        return NULL;
    }
    if (!vulkan_device_open(&self->device, why) || !create_helper(self, allocator, why)) {
        close_backend(&self->base);
        return NULL;
    }
    self->seam = *ag_vulkan_backend(self->vulkan);
    self->seam.user = self;
    self->seam.attach = attach;
    self->seam.drain = drain;
    self->seam.detach = detach;
    self->base = (cli_backend){&self->seam, finish, read_back, close_backend, submit, pass_fence};
    return &self->base;
}
