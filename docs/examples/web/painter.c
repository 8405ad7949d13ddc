#include "painter.h"

#include "cli/demo/scene.h"

#include <GLES3/gl3.h>
#include <math.h>

enum { CORNERS = 6 };

typedef struct vertex {
    float x, y, s, t; /* s and t go from 0 to 1 across the sprite */
    float u0, v0, u1, v1;
    float opacity, highlight, scale, unused;
} vertex;

static const char vertex_source[] =
    "#version 300 es\n"
    "layout(location = 0) in vec4 corner;\n"
    "layout(location = 1) in vec4 uv;\n"
    "layout(location = 2) in vec4 style;\n"
    "out vec2 st;\n"
    "flat out vec4 edges, look;\n"
    "void main() {\n"
    "    gl_Position = vec4(2.0 * corner.x - 1.0, 1.0 - 2.0 * corner.y, 0, 1);\n"
    "    st = corner.zw, edges = uv, look = style;\n"
    "}\n";

/* The pages have no mips, so a sprite that is drawn small takes four samples. */
static const char fragment_source[] =
    "#version 300 es\n"
    "precision highp float;\n"
    "uniform sampler2D page;\n"
    "uniform float side;\n"
    "in vec2 st;\n"
    "flat in vec4 edges, look;\n"
    "out vec4 colour;\n"
    "vec4 tap(vec2 offset) {\n"
    "    vec2 uv = mix(edges.xy, edges.zw, st) + offset / vec2(textureSize(page, 0));\n"
    "    vec4 texel = texture(page, clamp(uv, edges.xy, edges.zw));\n"
    "    return vec4(texel.rgb * texel.a, texel.a);\n"
    "}\n"
    "void main() {\n"
    "    float d = 0.4 * max(1.0 / (look.z * side) - 1.0, 0.0);\n"
    "    colour = (tap(vec2(d)) + tap(vec2(-d)) + tap(vec2(d, -d)) + tap(vec2(-d, d))) / 4.0;\n"
    "    vec2 inset = min(st, 1.0 - st) / fwidth(st);\n"
    "    float glow = look.y * (min(inset.x, inset.y) < 1.5 ? 1.0 : 0.3);\n"
    "    colour = mix(colour, vec4(0.37, 0.95, 0.78, 1), glow) * look.x;\n"
    "}\n";

static GLint side_uniform;
static vertex vertices[MOST_ACTORS * CORNERS];
static uint16_t page_indices[MOST_ACTORS];
static int count;

static void add_shader(GLuint program, GLenum kind, const char *source)
{
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

bool painter_start(failure *why)
{
    GLuint program = glCreateProgram(), buffer;
    GLint is_linked;
    add_shader(program, GL_VERTEX_SHADER, vertex_source);
    add_shader(program, GL_FRAGMENT_SHADER, fragment_source);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        glGetProgramInfoLog(program, sizeof why->text, NULL, why->text);
        return false;
    }
    /* All this is set once: the back end leaves it as it is. */
    glUseProgram(program);
    side_uniform = glGetUniformLocation(program, "side");
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    for (GLuint i = 0; i < 3; i++) {
        void *offset = (void *)(sizeof(float[4]) * i); /* NOLINT(performance-no-int-to-ptr) */
        glVertexAttribPointer(i, 4, GL_FLOAT, false, sizeof(vertex), offset);
        glEnableVertexAttribArray(i);
    }
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    return true;
}

void painter_add(const ag_location *at, pose where)
{
    static const float corners[CORNERS][2] = {{0, 0}, {1, 0}, {0, 1}, {0, 1}, {1, 0}, {1, 1}};
    float cosine = where.scale * cosf(where.angle), sine = where.scale * sinf(where.angle);
    for (int i = 0; i < CORNERS; i++) {
        float s = corners[i][0], t = corners[i][1];
        float x = (s - 0.5f) * (float)at->rect.width, y = (t - 0.5f) * (float)at->rect.height;
        vertices[count * CORNERS + i] = (vertex){where.x + x * cosine - y * sine,
                                                 where.y + x * sine + y * cosine,
                                                 s,
                                                 t,
                                                 at->u0,
                                                 at->v0,
                                                 at->u1,
                                                 at->v1,
                                                 where.opacity,
                                                 where.highlight,
                                                 where.scale,
                                                 0};
    }
    page_indices[count++] = at->page_index;
}

void painter_draw(const ag_gl *gl, int side)
{
    glUniform1f(side_uniform, (float)side);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)sizeof(vertex) * CORNERS * count, vertices,
                 GL_STREAM_DRAW);
    for (int first = 0, end = 0; first < count; first = end) {
        while (end < count && page_indices[end] == page_indices[first])
            end++;
        glBindTexture(GL_TEXTURE_2D, ag_gl_get_page(gl, page_indices[first]).texture);
        glDrawArrays(GL_TRIANGLES, first * CORNERS, (end - first) * CORNERS);
    }
    glBindTexture(GL_TEXTURE_2D, 0); /* a texture that is still bound cannot be freed */
    count = 0;
}
