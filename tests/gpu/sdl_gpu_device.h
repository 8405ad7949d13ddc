/* What the tests of SDL_GPU alone see of their device. */
#ifndef AG_TESTS_GPU_SDL_GPU_DEVICE_H
#define AG_TESTS_GPU_SDL_GPU_DEVICE_H

#include "device.h"
#include "renderers/sdl_gpu/renderer.h"

/* Faults in the functions that the helper is given. Opening a back end clears them. */
typedef struct sdl_faults {
    bool skip_copies;
    const char *failing; /* the name of a function that fails */
    const char *missing; /* and of one that is not found */
} sdl_faults;

typedef struct sdl_state {
    sdl_renderer *renderer;
    ag_sdl_gpu_desc desc;
    ag_sdl_gpu *helper;
    sdl_faults faults;
    /* If not NULL, the driver that SDL claims to have, and whose rules for uploads it follows. */
    const char *claimed_driver, *obeyed_driver;
    bool expects_complaints; /* so they are not printed */
    uint32_t submissions;    /* the helper's */
} sdl_state;

extern sdl_state sdl;

SDL_GPUCommandBuffer *sdl_acquire_commands(void);

#endif
