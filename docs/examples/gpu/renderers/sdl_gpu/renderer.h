/* Draws scenes with SDL_GPU into a texture, and reads each frame back. Its shaders are SPIR-V, so
 * SDL runs it on Vulkan. */
#ifndef SDL_GPU_RENDERER_H
#define SDL_GPU_RENDERER_H

#include "../scene.h"

#include <SDL3/SDL.h>
#include <atlasgate/sdl_gpu.h>

enum { SDL_RENDERER_SIDE = 256 };

typedef struct sdl_frame {
    SDL_GPUTransferBuffer *download;
    SDL_GPUFence *fence;
} sdl_frame;

typedef struct sdl_renderer {
    SDL_GPUDevice *device;
    SDL_GPUGraphicsPipeline *pipelines[2]; /* for a page, and for an array */
    SDL_GPUSampler *sampler;
    SDL_GPUTexture *canvas;
    SDL_GPUBuffer *table, *quads;
    SDL_GPUTransferBuffer *upload;
    sdl_frame frames[FRAMES_IN_FLIGHT];
    ag_table_row rows[TABLE_ROWS];
    uint64_t rows_epoch;
    uint8_t pixels[SDL_RENDERER_SIDE * SDL_RENDERER_SIDE * 4];
} sdl_renderer;

/** Starts SDL without a window. NULL if it finds no device; SDL_GetError() says why. */
sdl_renderer *sdl_renderer_create(bool debug);
void sdl_renderer_destroy(sdl_renderer *renderer);
/** Call this before drawing from another atlas. It waits for the frames in flight. */
void sdl_renderer_reset(sdl_renderer *renderer);

/** Records the frame and submits it. */
void sdl_renderer_draw(sdl_renderer *renderer, const ag_sdl_gpu *sdl, const scene *drawn);
/** Waits for the frame, once, and returns its RGBA pixels, which last until the next wait. */
const uint8_t *sdl_renderer_wait(sdl_renderer *renderer, uint64_t frame);

#endif
