/* What the tests of Vulkan alone see of their device. */
#ifndef AG_TESTS_GPU_VULKAN_DEVICE_H
#define AG_TESTS_GPU_VULKAN_DEVICE_H

#include "device.h"
#include "renderers/vulkan_renderer.h"

/* Faults in the functions that the helper is given. Opening a back end clears them. */
typedef struct vulkan_faults {
    bool skip_copies, skip_barriers;
    bool skip_draws; /* the host's own */
    bool device_is_lost;
    bool timeline_is_at_its_end;
    bool version_is_1_1;
    bool no_device_memory;
} vulkan_faults;

/* How the next back end is opened. Closing it restores the zeros. */
typedef struct vulkan_choices {
    VkPipelineStageFlags page_stages; /* 0 means the fragment shader's, but all for an array */
    bool has_desc_of_1_0;
    uint32_t most_allocations; /* if not 0, what the device claims to allow */
} vulkan_choices;

typedef struct vulkan_state {
    vulkan_context context;
    vulkan_renderer renderer;
    ag_vulkan_desc desc;
    ag_vulkan *vulkan;
    vulkan_faults faults;
    vulkan_choices choices;
    uint32_t allocations;                             /* that the helper has made, freed or not */
    VkPipelineStageFlags awaited_stages, held_stages; /* of its memory barriers so far */
    bool expects_complaints;                          /* so they are not printed */
} vulkan_state;

extern vulkan_state vk;

#endif
