/* The Vulkan 1.2 back end, in libatlasgate-vulkan. It records into the host's command buffer, and
 * never submits or waits.
 *
 * A frame:  ag_vulkan_begin();  add what is missing;  ag_atlas_flush();  ag_vulkan_end();
 *           acquire a snapshot and draw;  submit, signalling the timeline;  tick.
 *
 * Submit the command buffers in order, to the queue that draws, each before any draw that uses a
 * snapshot from after its ag_vulkan_begin(). Pages are always in VK_IMAGE_LAYOUT_GENERAL, and the
 * helper records every barrier that sampling them needs.
 *
 * ag_sprite_desc.texture is a VkImage of the pages' format, with one sample and the usage
 * TRANSFER_SRC. Its first layer is read, in VK_IMAGE_LAYOUT_GENERAL. Record what draws it before
 * the add; the helper's barriers wait for that.
 *
 * "The recording thread" is any one thread at a time. Only it may flush the atlas. */
#ifndef ATLASGATE_VULKAN_H
#define ATLASGATE_VULKAN_H

#include "backend.h"

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ag_vulkan ag_vulkan;

/** Pages are the layers of one array image, which is allocated with the atlas, for all of its
 *  `max_pages`. Otherwise each is an image of its own. Not with pages that grow. */
#define AG_VULKAN_ARRAY 0x1u

typedef struct ag_vulkan_desc {
    uint32_t struct_size;
    uint32_t flags; /* AG_VULKAN_... */
    /** The size of the staging ring; 0 means 16 MiB. While it is full, uploads stay pending. A
     *  sprite that is larger than the ring gets a buffer of its own. */
    uint32_t staging_bytes;
    ag_copy_mode copy_mode;

    /* Required, and borrowed. The device has `timelineSemaphore` enabled, and for a block format
     * its `textureCompression...` feature. */
    VkSemaphore timeline; /* the host signals it; the helper only reads it */
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    PFN_vkGetInstanceProcAddr get_instance_proc_addr;

    const VkAllocationCallbacks *vulkan_allocator; /* borrowed; may be NULL */
    const ag_allocator *allocator;                 /* NULL means the C library's */
    const ag_logger *logger;                       /* NULL means silence */

    void *user; /* for the two callbacks: give both or neither */
    /** Makes an image with memory bound to it, in place of the helper; it may add usages and
     *  flags. `*allocation` is the host's to set. Neither callback may call atlasgate. Without it
     *  each page takes one of the device's maxMemoryAllocationCount, and one past that fails. */
    VkResult (*create_image)(void *user, const VkImageCreateInfo *info, VkImage *image,
                             void **allocation);
    void (*destroy_image)(void *user, VkImage image, void *allocation);

    /** Every stage in which the host uses pages, such as VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT.
     *  The helper's barriers then wait for, and hold up, only those stages and transfers, except
     *  around an import. 0 means all commands. */
    VkPipelineStageFlags page_stages;
    uint32_t reserved; /* 0 */
} ag_vulkan_desc;

/** Creates a back end for one atlas at a time. It makes no Vulkan object until the atlas is
 *  created, which fails with AG_UNSUPPORTED if the device cannot have such pages.
 *  Errors:  AG_BAD_ARGUMENT, AG_OUT_OF_MEMORY; AG_UNSUPPORTED below Vulkan 1.2.
 *  Threads: any. */
AG_API ag_status ag_vulkan_create(const ag_vulkan_desc *desc, ag_vulkan **vulkan);

/** NULL is ignored. The Vulkan objects go earlier, in ag_atlas_destroy() or ag_atlas_recover():
 *  before those, wait until the queue is idle and call ag_vulkan_poll().
 *  Errors:  AG_BUSY while an atlas uses it.
 *  Threads: any, once. */
AG_API ag_status ag_vulkan_destroy(ag_vulkan *vulkan);

/** For ag_atlas_desc.backend. It lasts as long as `vulkan`.
 *  Threads: any. */
AG_API const ag_backend *ag_vulkan_backend(ag_vulkan *vulkan);

/** Polls, then records the atlas's waiting work into `commands`, as does each ag_atlas_flush()
 *  until ag_vulkan_end(). At those calls `commands` must be recording, outside a render pass.
 *  The timeline reaches `value` once `commands` has finished, and not before.
 *  Errors:  AG_BAD_ARGUMENT without an atlas, or if the timeline has reached `value` or unfinished
 *           work has a higher one; AG_BUSY before ag_vulkan_end(); AG_DEVICE_LOST.
 *  Threads: the recording thread. Never blocks. */
AG_API ag_status ag_vulkan_begin(ag_vulkan *vulkan, VkCommandBuffer commands, uint64_t value);

/** Lets go of the command buffer, if there is one; it records nothing. Until the next
 *  ag_vulkan_begin(), a flush leaves uploads pending.
 *  Threads: the recording thread. */
AG_API void ag_vulkan_end(ag_vulkan *vulkan);

/** Says that the command buffers with `value` or higher will never be submitted, and ends. The next
 *  ag_vulkan_begin() records their work again: draw nothing before that, and call this before
 *  anything else signals `value`.
 *  Threads: the recording thread. */
AG_API void ag_vulkan_cancel(ag_vulkan *vulkan, uint64_t value);

/** Tells the atlas what the GPU has finished. A host that makes frames need not call it.
 *  Returns: AG_OK; AG_PENDING while work is unfinished, or was put off by a full staging ring;
 *           AG_DEVICE_LOST.
 *  Threads: the recording thread. Never blocks. */
AG_API ag_status ag_vulkan_poll(ag_vulkan *vulkan);

/** Call this when Vulkan returns VK_ERROR_DEVICE_LOST to the host. It ends, reports the loss to the
 *  atlas, and fails every unfinished batch. Go on with ag_atlas_recover() and a new helper.
 *  Threads: the recording thread. */
AG_API void ag_vulkan_device_lost(ag_vulkan *vulkan);

typedef struct ag_vulkan_page {
    VkImage image;
    VkImageView view; /* of every level: 2D, or with AG_VULKAN_ARRAY a 2D array of every layer */
    uint32_t layer;
    uint32_t id; /* ag_page.id, or 0. Compare this, not the handles, which Vulkan may reuse. */
} ag_vulkan_page;

/** The page with this index, or all zeros; an array's image and view are there from the start, and
 *  never change. A page that is closed lasts until the command buffer that was open then has
 *  finished, so no earlier frame's descriptors dangle.
 *  Threads: the recording thread; any, for a page that a snapshot of yours shows. Never blocks. */
AG_API ag_vulkan_page ag_vulkan_get_page(const ag_vulkan *vulkan, uint32_t page_index);

#ifdef __cplusplus
}
#endif
#endif
