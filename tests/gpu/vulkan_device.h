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

typedef struct vulkan_state {
    vulkan_context context;
    vulkan_renderer renderer;
    ag_vulkan_desc desc;
    ag_vulkan *vulkan;
    vulkan_faults faults;
    bool expects_complaints; /* so they are not printed */
} vulkan_state;

extern vulkan_state vk;

#endif
