/* A renderer around one kind of back end, as the conformance suite drives it. A process has one,
 * whose state is static. A frame that is drawn stays in flight until it is finished. */
#ifndef AG_TESTS_GPU_DEVICE_H
#define AG_TESTS_GPU_DEVICE_H

#include "palette.h"
#include "renderers/scene.h"

enum { SIDE = 256, CANVAS_BYTES = SIDE * SIDE * 4 };

typedef struct device_options {
    ag_copy_mode copy_mode;
    bool layered;
    bool shared; /* GL: a second context draws */
    uint32_t staging_bytes;
    const ag_allocator *allocator;
    const ag_logger *logger;
    /* If not NULL the host makes the pages' textures, as many as `*textures_left`. */
    uint32_t *textures_left;
    const palette *colours; /* for devices that draw in software */
    ag_format format;
} device_options;

typedef struct test_device {
    const char *name;
    bool is_gpu;
    bool has_fences;
    /* Returns the name of the device, or NULL if there is no driver. */
    const char *(*start)(bool validate);
    void (*stop)(void);

    /* NULL if there is no memory. */
    const ag_backend *(*open)(const device_options *options);
    void (*close)(void);

    ag_status (*flush)(ag_atlas *atlas, uint64_t frame);
    /* After a flush, one of these two. `drop` is NULL where commands cannot be dropped. */
    void (*draw)(const scene *drawn);
    void (*drop)(uint64_t frame);
    /* Lets the oldest frame run, tells the back end, and returns the canvas. */
    const uint8_t *(*finish)(uint64_t frame);

    /* The back end finds out by the next flush. */
    void (*lose_device)(ag_atlas *atlas);
    /* Gets a new device if it can, and calls ag_atlas_recover(). */
    ag_status (*recover)(ag_atlas *atlas);
    /* A fault for the suite to catch: until it is closed, copies do nothing. May be NULL. */
    void (*skip_copies)(void);
    /* What validation has said since the last call. */
    uint32_t (*take_complaints)(void);
    /* A page that is no layer, as ag_sprite_desc.texture would name it. May be NULL. */
    uint64_t (*texture_of_page)(uint32_t index);
} test_device;

/* NULL if this build has no such device. */
const test_device *find_device(const char *name);

extern const test_device d3d11_device;
extern const test_device cpu_device, mock_device, vulkan_device, gl_device, gles_device;
extern const test_device gl33_device, gles30_device, gles31_device, sdl_gpu_device;

#endif
