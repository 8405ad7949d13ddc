/* What the program's two GPU back ends share. */
#ifndef AG_CLI_GPU_READBACK_H
#define AG_CLI_GPU_READBACK_H

#include "cli/backend/backend.h"

#include <stdio.h>

/* A helper's log is the only place that says which limit of the device was passed. */
static inline void print_device_message(void *user, ag_log_level level, const char *message)
{
    (void)user;
    (void)level;
    (void)fprintf(stderr, "atlasgate: %s\n", message);
}

/* Says that a rectangle will be at `pixels`, tightly packed, and returns its size. */
static inline size_t place_readback(readback *read, const uint8_t *pixels)
{
    read->pixels = pixels;
    read->stride = (size_t)read->rect.width * TEXEL_BYTES;
    return read->stride * read->rect.height;
}

static inline size_t readback_bytes(const readback *reads, size_t count)
{
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += (size_t)reads[i].rect.width * reads[i].rect.height * TEXEL_BYTES;
    return bytes;
}

#endif
