/* Draws quads from an atlas, through the shader table, onto a canvas that is read back. */
#ifndef VULKAN_RENDERER_H
#define VULKAN_RENDERER_H

#include "scene.h"
#include "vulkan_context.h"

#include <atlasgate/vulkan.h>

enum { CANVAS_SIDE = 256 };

typedef struct vulkan_frame {
    VkCommandBuffer commands;
    VkDescriptorPool descriptors;
    shared_buffer quads, table, pixels;
    uint64_t table_epoch;
} vulkan_frame;

typedef struct vulkan_renderer {
    const vulkan_context *context;
    VkSemaphore timeline; /* reaches n when frame n has finished */
    VkCommandPool pool;
    VkImage canvas;
    VkDeviceMemory canvas_memory;
    VkImageView canvas_view;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipelines[2]; /* by scene.layered */
    vulkan_frame frames[FRAMES_IN_FLIGHT];
} vulkan_renderer;

/* In vulkan_setup.c: */
void renderer_create(vulkan_renderer *renderer, const vulkan_context *context);
void renderer_destroy(const vulkan_renderer *renderer);

/** Empties the tables, before drawing from another atlas. */
void renderer_reset(vulkan_renderer *renderer);
VkCommandBuffer renderer_begin(vulkan_renderer *renderer, uint64_t frame);
void renderer_draw(vulkan_renderer *renderer, const ag_vulkan *vulkan, const scene *drawn);
/** If `start` is a timeline, the frame does not start until that reaches `frame`. */
void renderer_submit(const vulkan_renderer *renderer, uint64_t frame, VkSemaphore start);
/** Waits for the frame, and returns its RGBA pixels. */
const uint8_t *renderer_wait(const vulkan_renderer *renderer, uint64_t frame);

#endif
