/* What the tests of OpenGL alone see of their device. */
#ifndef AG_TESTS_GPU_GL_DEVICE_H
#define AG_TESTS_GPU_GL_DEVICE_H

#include "device.h"
#include "renderers/gl_renderer.h"

/* Faults in the functions that the helper is given. Opening a back end clears them. */
typedef struct gl_faults {
    bool skip_copies;
    bool was_reset;
    bool no_storage, no_mapping;
    const char *version;
    const char *missing_function;
} gl_faults;

/* The helper's calls since the back end was opened. */
typedef struct gl_calls {
    uint32_t fences, flushes, deletions;
    uint32_t waits, waits_for_older_fences;
    uint32_t waits_for_unsent_fences;
} gl_calls;

typedef struct gl_state {
    ag_gl_desc desc;
    ag_gl *helper;
    gl_faults faults;
    gl_calls calls;
    bool expects_complaints; /* so they are not printed */
} gl_state;

extern gl_state gl;

#endif
