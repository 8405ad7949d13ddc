#include "gl_renderer.h"

#include "glsl_sources.h"

static void add_shader(GLuint program, GLenum kind, const char *defines, const char *source)
{
    bool is_es = strstr((const char *)glGetString(GL_VERSION), "OpenGL ES") != NULL;
    const char *parts[] = {is_es ? "#version 320 es\n" : "#version 430 core\n", defines,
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
    return program;
}

void gl_renderer_create(gl_renderer *renderer)
{
    renderer->programs[false] = create_program("");
    renderer->programs[true] = create_program("#define ARRAY\n");
    glGenBuffers(1, &renderer->quads);
    glBindBuffer(GL_ARRAY_BUFFER, renderer->quads);
    glGenVertexArrays(1, &renderer->vertex_array);
    glBindVertexArray(renderer->vertex_array);
    glBindVertexBuffer(0, renderer->quads, 0, sizeof(quad));
    glVertexBindingDivisor(0, 1);
    glVertexAttribIFormat(0, 2, GL_UNSIGNED_INT, offsetof(quad, sprite));
    glVertexAttribFormat(1, 4, GL_FLOAT, GL_FALSE, offsetof(quad, x0));
    for (GLuint attribute = 0; attribute < 2; attribute++) {
        glVertexAttribBinding(attribute, 0);
        glEnableVertexAttribArray(attribute);
    }
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        glGenBuffers(1, &renderer->tables[i].buffer);
    gl_renderer_reset(renderer);
}

void gl_renderer_reset(gl_renderer *renderer)
{
    for (gl_table *table = renderer->tables; table < renderer->tables + FRAMES_IN_FLIGHT; table++) {
        memset(table->rows, 0, sizeof table->rows);
        table->epoch = 0;
        glBindBuffer(GL_SHADER_STORAGE_BUFFER, table->buffer);
        glBufferData(GL_SHADER_STORAGE_BUFFER, sizeof table->rows, table->rows, GL_DYNAMIC_DRAW);
    }
}

/* Sends only the rows that changed since this table was last drawn from. */
static void bind_table(gl_table *table, const ag_snapshot *snapshot)
{
    ag_row_range dirty[8];
    size_t count = sizeof dirty / sizeof *dirty;
    TRY(ag_snapshot_update_table(snapshot, table->rows, TABLE_ROWS, &table->epoch, dirty, &count));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, table->buffer);
    const GLsizeiptr row_bytes = sizeof(ag_table_row);
    for (size_t i = 0; i < count; i++)
        glBufferSubData(GL_SHADER_STORAGE_BUFFER, dirty[i].first * row_bytes,
                        dirty[i].count * row_bytes, &table->rows[dirty[i].first]);
}

void gl_renderer_draw(gl_renderer *renderer, const ag_gl *gl, const scene *drawn)
{
    bind_table(&renderer->tables[drawn->frame % FRAMES_IN_FLIGHT], drawn->snapshot);
    glBindBuffer(GL_ARRAY_BUFFER, renderer->quads);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(drawn->quad_count * sizeof(quad)), drawn->quads,
                 GL_STREAM_DRAW);
    glBindVertexArray(renderer->vertex_array);
    glUseProgram(renderer->programs[drawn->layered]);
    glActiveTexture(GL_TEXTURE1);
    for (uint32_t index = 0; index < (drawn->layered ? 1 : MOST_PAGES); index++) {
        ag_gl_page page = ag_gl_get_page(gl, index);
        if (!page.texture)
            continue;
        glBindTexture(page.target, page.texture);
        glUniform1ui(0, drawn->layered ? EVERY_PAGE : index);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)drawn->quad_count);
        glBindTexture(page.target, 0); /* a texture that is still bound cannot be freed */
    }
}
