/* What the tests of OpenGL alone see of their device. */
#ifndef AG_TESTS_GPU_GL_DEVICE_H
#define AG_TESTS_GPU_GL_DEVICE_H

#include "device.h"
#include "renderers/gl_renderer.h"

/* A kind of context. Mesa is made to offer no more than it says. */
typedef struct gl_profile {
    bool is_es;
    const char *version;           /* or NULL for the driver's own */
    const char *hidden_extensions; /* each with a space after it */
    bool copies_images;            /* by glCopyImageSubData, under any name */
    bool draws_to_floats;
} gl_profile;

/* Faults in the functions that the helper is given. Opening a back end clears them. */
typedef struct gl_faults {
    bool skip_copies;
    bool was_reset;
    bool no_storage, no_mapping;
    bool is_webgl; /* by its version, and by the functions that it lacks */
    const char *version;
    const char *missing_function;
    const char *hidden_extensions;
} gl_faults;

/* The helper's calls since the back end was opened. */
typedef struct gl_calls {
    uint32_t fences, flushes, deletions;
    uint32_t waits, waits_for_older_fences;
    uint32_t waits_for_unsent_fences;
    uint32_t copies, copies_within_an_image;
    uint32_t copies_without_binding; /* of a texture not bound or attached since the last fence */
    uint32_t state_queries, reset_queries;
} gl_calls;

typedef struct gl_state {
    const gl_profile *profile;
    uint32_t more_flags; /* for the next back end that is opened */
    ag_gl_desc desc;
    ag_gl *helper;
    gl_faults faults;
    gl_calls calls;
    uint64_t frame, finished_frame; /* a fence passes once the frame that made it has finished */
    GLint webgl_flips, webgl_premultiplies;
    bool expects_complaints; /* so they are not printed */
} gl_state;

extern gl_state gl;

/* With `shared`, makes one of the two contexts current: frame n flushes in that of turn n. */
void gl_take_turn(uint64_t turn);

/* gl_spy.c: the functions that the helper is given. `real` is the driver's, for those it leaves. */
void *gl_spy_on(const char *name, void *real);
void gl_spy_forget(void);

#endif
