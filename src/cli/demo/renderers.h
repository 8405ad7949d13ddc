/* The demo's render threads. Each draws every actor again and again, which here means following
 * its UVs and comparing the texels with its source image. */
#ifndef AG_CLI_DEMO_RENDERERS_H
#define AG_CLI_DEMO_RENDERERS_H

#include "cli/common/pixel_check.h"
#include "cli/demo/scene.h"

#include <pthread.h>

#define MOST_RENDERERS 256u

typedef struct renderer {
    struct renderers *all;
    pthread_t thread;
    pixel_tally tally;
} renderer;

/* Starts zeroed. */
typedef struct renderers {
    const demo_scene *scene;
    atomic_bool stopping;
    uint32_t count;
    renderer each[MOST_RENDERERS];
} renderers;

/* Stop them whatever the result. */
bool start_renderers(renderers *self, const demo_scene *scene, uint32_t count, failure *why);
/* Each draws the newest snapshot once more first. */
pixel_tally stop_renderers(renderers *self);

#endif
