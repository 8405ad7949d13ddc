#include "gl_renderer.h"

#include "glsl_sources.h"

/* The table's texture has a line for every ROWS_A_LINE rows. */
enum { TEXELS_A_ROW = 2, ROWS_A_LINE = 32, TABLE_UNIT = 0, PAGE_UNIT = 1 };
enum { TABLE_WIDTH = ROWS_A_LINE * TEXELS_A_ROW, TABLE_LINES = TABLE_ROWS / ROWS_A_LINE };

static void add_shader(GLuint program, GLenum kind, const char *defines, const char *source)
{
    bool is_es = strstr((const char *)glGetString(GL_VERSION), "OpenGL ES") != NULL;
    const char *parts[] = {is_es ? "#version 300 es\n" : "#version 330 core\n", defines,
                           strchr(source, '\n')};
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 3, parts, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static GLuint create_program(const char *defines)
{
    GLuint program = glCreateProgram();
    GLint is_linked;
    add_shader(program, GL_VERTEX_SHADER, defines, VERTEX_SOURCE);
    add_shader(program, GL_FRAGMENT_SHADER, defines, FRAGMENT_SOURCE);
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    EXPECT(is_linked);
    glUseProgram(program);
    glUniform1i(glGetUniformLocation(program, "table"), TABLE_UNIT);
    glUniform1i(glGetUniformLocation(program, "pages"), PAGE_UNIT);
    return program;
}

void gl_renderer_create(gl_renderer *renderer)
{
    for (int layered = 0; layered < 2; layered++) {
        GLuint program = create_program(layered ? "#define ARRAY\n" : "");
        renderer->programs[layered] = program;
        renderer->bound_page[layered] = glGetUniformLocation(program, "bound_page");
    }
    glGenBuffers(1, &renderer->quads);
    glBindBuffer(GL_ARRAY_BUFFER, renderer->quads);
    glGenVertexArrays(1, &renderer->vertex_array);
    glBindVertexArray(renderer->vertex_array);
    /* NOLINTBEGIN(performance-no-int-to-ptr): GL takes an offset as a pointer. */
    glVertexAttribIPointer(0, 2, GL_UNSIGNED_INT, sizeof(quad), (void *)offsetof(quad, sprite));
    glVertexAttribPointer(1, 4, GL_FLOAT, GL_FALSE, sizeof(quad), (void *)offsetof(quad, x0));
    /* NOLINTEND(performance-no-int-to-ptr) */
    for (GLuint attribute = 0; attribute < 2; attribute++) {
        glVertexAttribDivisor(attribute, 1);
        glEnableVertexAttribArray(attribute);
    }
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        glGenTextures(1, &renderer->tables[i].texture);
    gl_renderer_reset(renderer);
}

void gl_renderer_reset(gl_renderer *renderer)
{
    glActiveTexture(GL_TEXTURE0 + TABLE_UNIT);
    for (gl_table *table = renderer->tables; table < renderer->tables + FRAMES_IN_FLIGHT; table++) {
        memset(table->rows, 0, sizeof table->rows);
        table->epoch = 0;
        glBindTexture(GL_TEXTURE_2D, table->texture);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32UI, TABLE_WIDTH, TABLE_LINES, 0, GL_RGBA_INTEGER,
                     GL_UNSIGNED_INT, table->rows);
        /* With any other filter, a texture of integers is incomplete. */
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
}

/* Sends only the lines that changed since this table was last drawn from. */
static void bind_table(gl_table *table, const ag_snapshot *snapshot)
{
    ag_row_range dirty[8];
    size_t count = sizeof dirty / sizeof *dirty;
    TRY(ag_snapshot_update_table(snapshot, table->rows, TABLE_ROWS, &table->epoch, dirty, &count));
    glActiveTexture(GL_TEXTURE0 + TABLE_UNIT);
    glBindTexture(GL_TEXTURE_2D, table->texture);
    for (size_t i = 0; i < count; i++) {
        size_t first = dirty[i].first / ROWS_A_LINE;
        size_t last = (dirty[i].first + dirty[i].count - 1) / ROWS_A_LINE;
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, (GLint)first, TABLE_WIDTH, (GLsizei)(last + 1 - first),
                        GL_RGBA_INTEGER, GL_UNSIGNED_INT, &table->rows[first * ROWS_A_LINE]);
    }
}

void gl_renderer_draw(gl_renderer *renderer, const ag_gl *gl, const scene *drawn)
{
    bind_table(&renderer->tables[drawn->frame % FRAMES_IN_FLIGHT], drawn->snapshot);
    glBindBuffer(GL_ARRAY_BUFFER, renderer->quads);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(drawn->quad_count * sizeof(quad)), drawn->quads,
                 GL_STREAM_DRAW);
    glBindVertexArray(renderer->vertex_array);
    glUseProgram(renderer->programs[drawn->layered]);
    glActiveTexture(GL_TEXTURE0 + PAGE_UNIT);
    for (uint32_t index = 0; index < (drawn->layered ? 1 : MOST_PAGES); index++) {
        ag_gl_page page = ag_gl_get_page(gl, index);
        if (!page.texture)
            continue;
        glBindTexture(page.target, page.texture);
        glUniform1ui(renderer->bound_page[drawn->layered], drawn->layered ? EVERY_PAGE : index);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)drawn->quad_count);
        glBindTexture(page.target, 0); /* a texture that is still bound cannot be freed */
    }
}
