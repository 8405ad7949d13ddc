/* The renderer's Vulkan objects. Nothing here is about atlases. */
#include "vulkan_renderer.h"

#include "array_frag.h"
#include "page_frag.h"
#include "sprite_vert.h"

#define CANVAS_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define INFO(type) .sType = VK_STRUCTURE_TYPE_##type##_CREATE_INFO

static void create_pass(vulkan_renderer *renderer, VkDevice device)
{
    VkAttachmentDescription canvas = {
        .format = CANVAS_FORMAT,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
    };
    VkSubpassDescription subpass = {
        .colorAttachmentCount = 1,
        .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL},
    };
    const VkPipelineStageFlags drawing = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    const VkAccessFlags drawn = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
    VkSubpassDependency around_readback[] = {
        {VK_SUBPASS_EXTERNAL, 0, VK_PIPELINE_STAGE_TRANSFER_BIT, drawing, 0, drawn, 0},
        {0, VK_SUBPASS_EXTERNAL, drawing, VK_PIPELINE_STAGE_TRANSFER_BIT, drawn,
         VK_ACCESS_TRANSFER_READ_BIT, 0},
    };
    VkRenderPassCreateInfo info = {
        INFO(RENDER_PASS),
        .attachmentCount = 1,
        .pAttachments = &canvas,
        .subpassCount = 1,
        .pSubpasses = &subpass,
        .dependencyCount = 2,
        .pDependencies = around_readback,
    };
    VK(vkCreateRenderPass(device, &info, NULL, &renderer->pass));
}

static void create_canvas(vulkan_renderer *renderer, VkDevice device)
{
    VkImageCreateInfo image = {
        INFO(IMAGE),
        .imageType = VK_IMAGE_TYPE_2D,
        .format = CANVAS_FORMAT,
        .extent = {CANVAS_SIDE, CANVAS_SIDE, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
    };
    renderer->canvas_memory = create_image(renderer->context, &image, &renderer->canvas);
    VkImageViewCreateInfo view = {
        INFO(IMAGE_VIEW),
        .image = renderer->canvas,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = CANVAS_FORMAT,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1},
    };
    VK(vkCreateImageView(device, &view, NULL, &renderer->canvas_view));
    VkFramebufferCreateInfo framebuffer = {
        INFO(FRAMEBUFFER),    .renderPass = renderer->pass,
        .attachmentCount = 1, .pAttachments = &renderer->canvas_view,
        .width = CANVAS_SIDE, .height = CANVAS_SIDE,
        .layers = 1,
    };
    VK(vkCreateFramebuffer(device, &framebuffer, NULL, &renderer->framebuffer));
}

static void create_layout(vulkan_renderer *renderer, VkDevice device)
{
    VkSamplerCreateInfo trilinear = {
        INFO(SAMPLER),
        .magFilter = VK_FILTER_LINEAR,
        .minFilter = VK_FILTER_LINEAR,
        .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
        .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
        .maxLod = VK_LOD_CLAMP_NONE,
    };
    VK(vkCreateSampler(device, &trilinear, NULL, &renderer->sampler));
    VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_VERTEX_BIT, NULL},
        {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_FRAGMENT_BIT, NULL},
    };
    VkDescriptorSetLayoutCreateInfo set = {INFO(DESCRIPTOR_SET_LAYOUT), .bindingCount = 2,
                                           .pBindings = bindings};
    VK(vkCreateDescriptorSetLayout(device, &set, NULL, &renderer->set_layout));
    VkPipelineLayoutCreateInfo layout = {
        INFO(PIPELINE_LAYOUT),
        .setLayoutCount = 1,
        .pSetLayouts = &renderer->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_VERTEX_BIT, 0, 4},
    };
    VK(vkCreatePipelineLayout(device, &layout, NULL, &renderer->layout));
}

static VkPipelineShaderStageCreateInfo create_stage(VkDevice device, VkShaderStageFlagBits kind,
                                                    const uint32_t *code, size_t bytes)
{
    VkPipelineShaderStageCreateInfo stage = {INFO(PIPELINE_SHADER_STAGE), .stage = kind,
                                             .pName = "main"};
    VkShaderModuleCreateInfo module = {INFO(SHADER_MODULE), .codeSize = bytes, .pCode = code};
    VK(vkCreateShaderModule(device, &module, NULL, &stage.module));
    return stage;
}

static VkPipeline create_pipeline(const vulkan_renderer *renderer, VkDevice device,
                                  const uint32_t *fragment_code, size_t fragment_bytes)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(device, VK_SHADER_STAGE_VERTEX_BIT, sprite_vert, sizeof sprite_vert),
        create_stage(device, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_code, fragment_bytes),
    };
    VkVertexInputBindingDescription quads = {0, sizeof(quad), VK_VERTEX_INPUT_RATE_INSTANCE};
    VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32_UINT, offsetof(quad, sprite)},
        {1, 0, VK_FORMAT_R32G32B32A32_SFLOAT, offsetof(quad, x0)},
    };
    VkPipelineVertexInputStateCreateInfo input = {
        INFO(PIPELINE_VERTEX_INPUT_STATE),          .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &quads,       .vertexAttributeDescriptionCount = 2,
        .pVertexAttributeDescriptions = attributes,
    };
    VkPipelineInputAssemblyStateCreateInfo strips = {
        INFO(PIPELINE_INPUT_ASSEMBLY_STATE), .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
    VkPipelineViewportStateCreateInfo viewport = {
        INFO(PIPELINE_VIEWPORT_STATE),
        .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, CANVAS_SIDE, CANVAS_SIDE, 0, 1},
        .scissorCount = 1,
        .pScissors = &(VkRect2D){.extent = {CANVAS_SIDE, CANVAS_SIDE}},
    };
    VkPipelineRasterizationStateCreateInfo raster = {INFO(PIPELINE_RASTERIZATION_STATE),
                                                     .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {INFO(PIPELINE_MULTISAMPLE_STATE),
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendStateCreateInfo no_blending = {
        INFO(PIPELINE_COLOR_BLEND_STATE),
        .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 0xf},
    };
    VkGraphicsPipelineCreateInfo info = {
        INFO(GRAPHICS_PIPELINE),
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = &input,
        .pInputAssemblyState = &strips,
        .pViewportState = &viewport,
        .pRasterizationState = &raster,
        .pMultisampleState = &samples,
        .pColorBlendState = &no_blending,
        .layout = renderer->layout,
        .renderPass = renderer->pass,
    };
    VkPipeline pipeline;
    VK(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(device, stages[0].module, NULL);
    vkDestroyShaderModule(device, stages[1].module, NULL);
    return pipeline;
}

static void create_frame(const vulkan_renderer *renderer, VkDevice device, vulkan_frame *frame)
{
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = renderer->pool,
                                            .commandBufferCount = 1};
    VK(vkAllocateCommandBuffers(device, &commands, &frame->commands));
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, MOST_PAGES},
                                    {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, MOST_PAGES}};
    VkDescriptorPoolCreateInfo pool = {INFO(DESCRIPTOR_POOL), .maxSets = MOST_PAGES,
                                       .poolSizeCount = 2, .pPoolSizes = sizes};
    VK(vkCreateDescriptorPool(device, &pool, NULL, &frame->descriptors));
    frame->quads = create_buffer(renderer->context, MOST_QUADS * sizeof(quad),
                                 VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    frame->table = create_buffer(renderer->context, TABLE_ROWS * sizeof(ag_table_row),
                                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    frame->pixels = create_buffer(renderer->context, CANVAS_SIDE * CANVAS_SIDE * 4,
                                  VK_BUFFER_USAGE_TRANSFER_DST_BIT);
}

void renderer_create(vulkan_renderer *renderer, const vulkan_context *context)
{
    VkDevice device = context->device;
    *renderer = (vulkan_renderer){.context = context, .timeline = create_timeline(context)};
    VkCommandPoolCreateInfo pool = {INFO(COMMAND_POOL),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VK(vkCreateCommandPool(device, &pool, NULL, &renderer->pool));
    create_pass(renderer, device);
    create_canvas(renderer, device);
    create_layout(renderer, device);
    renderer->pipelines[false] = create_pipeline(renderer, device, page_frag, sizeof page_frag);
    renderer->pipelines[true] = create_pipeline(renderer, device, array_frag, sizeof array_frag);
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        create_frame(renderer, device, &renderer->frames[i]);
    renderer_reset(renderer);
}

void renderer_destroy(const vulkan_renderer *renderer)
{
    VkDevice device = renderer->context->device;
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        vkDestroyDescriptorPool(device, renderer->frames[i].descriptors, NULL);
        destroy_buffer(renderer->context, renderer->frames[i].quads);
        destroy_buffer(renderer->context, renderer->frames[i].table);
        destroy_buffer(renderer->context, renderer->frames[i].pixels);
    }
    vkDestroyPipeline(device, renderer->pipelines[false], NULL);
    vkDestroyPipeline(device, renderer->pipelines[true], NULL);
    vkDestroyPipelineLayout(device, renderer->layout, NULL);
    vkDestroyDescriptorSetLayout(device, renderer->set_layout, NULL);
    vkDestroySampler(device, renderer->sampler, NULL);
    vkDestroyFramebuffer(device, renderer->framebuffer, NULL);
    vkDestroyImageView(device, renderer->canvas_view, NULL);
    vkDestroyImage(device, renderer->canvas, NULL);
    vkFreeMemory(device, renderer->canvas_memory, NULL);
    vkDestroyRenderPass(device, renderer->pass, NULL);
    vkDestroyCommandPool(device, renderer->pool, NULL);
    vkDestroySemaphore(device, renderer->timeline, NULL);
}
