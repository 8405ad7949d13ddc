/* Draws quads from an atlas, through the shader table, in OpenGL 3.3, ES 3.0 or WebGL 2. */
#ifndef GL_RENDERER_H
#define GL_RENDERER_H

#include "scene.h"

#include <atlasgate/gl.h>

#ifdef __EMSCRIPTEN__
#include <GLES3/gl3.h>
#else
#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#endif

typedef struct gl_table {
    GLuint texture;
    uint64_t epoch;
    ag_table_row rows[TABLE_ROWS];
} gl_table;

/** It belongs to one context, and its objects go with that. It uses texture units 0 and 1, and
 *  expects the unpack settings to be GL's initial ones. */
typedef struct gl_renderer {
    GLuint programs[2];  /* by scene.layered */
    GLint bound_page[2]; /* the uniform of each */
    GLuint vertex_array, quads;
    gl_table tables[FRAMES_IN_FLIGHT];
} gl_renderer;

void gl_renderer_create(gl_renderer *renderer);
/** Empties the tables, before drawing from another atlas. */
void gl_renderer_reset(gl_renderer *renderer);
/** Draws into the framebuffer that is bound. */
void gl_renderer_draw(gl_renderer *renderer, const ag_gl *gl, const scene *drawn);

#endif
