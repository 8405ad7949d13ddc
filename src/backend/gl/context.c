/* What the current context is, and what it can do. No question here raises a GL error. */
#include "backend/gl/driver.h"

#include <stdlib.h>
#include <string.h>

static const ag_gl_feature texture_storage = {.desktop = {42, "GL_ARB_texture_storage"}};
static const ag_gl_feature block_settings = {
    {42, "GL_ARB_compressed_texture_pixel_storage"}, {AG_GL_NEVER, NULL}, {AG_GL_NEVER, NULL}};
static const ag_gl_feature copy_image = {
    {43, "GL_ARB_copy_image"}, {32, NULL}, {AG_GL_NEVER, NULL}};

typedef void (*any_function)(void);

static any_function find(const ag_gl *gl, const char *name, const char **missing)
{
    const ag_gl_desc *desc = &gl->desc;
    void *address = desc->get_proc_address(desc->user, name);
    any_function function;
    memcpy(&function, &address, sizeof function);
    if (!address)
        *missing = name;
    return function;
}

uint32_t ag_gl_get_number(const ag_gl *gl, GLenum name)
{
    GLint number = 0;
    gl->call.GetIntegerv(name, &number);
    return (uint32_t)number;
}

bool ag_gl_has_extension(const ag_gl *gl, const char *name)
{
    for (uint32_t i = ag_gl_get_number(gl, GL_NUM_EXTENSIONS); i-- > 0;) {
        const char *offered = (const char *)gl->call.GetStringi(GL_EXTENSIONS, i);
        if (offered && strcmp(offered, name) == 0)
            return true;
    }
    return false;
}

ag_gl_way ag_gl_way_to(const ag_gl *gl, const ag_gl_feature *wanted)
{
    if (gl->api == AG_GL_DESKTOP)
        return wanted->desktop;
    return gl->api == AG_GL_ES ? wanted->es : wanted->web;
}

bool ag_gl_has(const ag_gl *gl, const ag_gl_feature *wanted)
{
    ag_gl_way here = ag_gl_way_to(gl, wanted);
    return gl->version >= here.since || (here.extension && ag_gl_has_extension(gl, here.extension));
}

/* "4.6.0 Vendor" gives 46, and "OpenGL ES 3.2 Vendor" 32. */
static long version_number(const char *version)
{
    char *after;
    long major = strtol(version + strcspn(version, "0123456789"), &after, 10);
    return 10 * major + (*after == '.' ? strtol(after + 1, NULL, 10) : 0);
}

static ag_status identify(ag_gl *gl)
{
    const ag_logger *logger = &gl->gpu.logger;
    const char *missing = NULL;
    ag_glGetString get_string = (ag_glGetString)find(gl, "glGetString", &missing);
    if (!get_string)
        return AG_REFUSE(logger, AG_UNSUPPORTED, "get_proc_address did not find glGetString");
    const char *version = (const char *)get_string(GL_VERSION);
    if (!version)
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "no OpenGL context is current on this thread");
    /* Emscripten says "OpenGL ES 3.0 (WebGL 2.0 ...)". */
    gl->api = strstr(version, "WebGL")                  ? AG_GL_WEB
              : strstr(version, "OpenGL ES") == version ? AG_GL_ES
                                                        : AG_GL_DESKTOP;
    gl->version = version_number(version);
    if (gl->version < (gl->api == AG_GL_DESKTOP ? 33 : 30))
        return AG_REFUSE(logger, AG_UNSUPPORTED,
                         "OpenGL 3.3, OpenGL ES 3.0 or WebGL 2 is needed, but the context is %s",
                         version);
    if (gl->api == AG_GL_WEB && (gl->desc.flags & AG_GL_SHARED))
        return AG_REFUSE(logger, AG_UNSUPPORTED, "AG_GL_SHARED is set, but WebGL shares nothing");
    return AG_OK;
}

static const char *name_of_copy_image(const ag_gl *gl)
{
    if (ag_gl_has(gl, &copy_image))
        return "glCopyImageSubData";
    if (ag_gl_has_extension(gl, "GL_OES_copy_image"))
        return "glCopyImageSubDataOES";
    return ag_gl_has_extension(gl, "GL_EXT_copy_image") ? "glCopyImageSubDataEXT" : NULL;
}

/* A loader may find any name, so only the version and the extensions say what is there. */
static ag_status load_functions(ag_gl *gl)
{
    const char *missing = NULL;
    gl->call = (ag_gl_functions){0};
#define LOAD(result, name, ...) gl->call.name = (ag_gl##name)find(gl, "gl" #name, &missing);
    AG_GL_COMMON_FUNCTIONS(LOAD)
    if (!missing) {
        if (gl->api != AG_GL_WEB) {
            AG_GL_NATIVE_FUNCTIONS(LOAD)
        }
        if (ag_gl_has(gl, &texture_storage)) {
            AG_GL_STORAGE_FUNCTIONS(LOAD)
        } else {
            AG_GL_IMAGE_FUNCTIONS(LOAD)
        }
        const char *copy = name_of_copy_image(gl);
        if (copy)
            gl->call.CopyImageSubData = (ag_glCopyImageSubData)find(gl, copy, &missing);
    }
    if (missing)
        return AG_REFUSE(&gl->gpu.logger, AG_UNSUPPORTED, "get_proc_address did not find %s",
                         missing);
    return AG_OK;
}

ag_status ag_gl_examine_context(ag_gl *gl)
{
    ag_status status = identify(gl);
    if (status == AG_OK)
        status = load_functions(gl);
    if (status != AG_OK)
        return status;
    gl->has_block_settings = ag_gl_has(gl, &block_settings);
    gl->unit = GL_TEXTURE0 + ag_gl_get_number(gl, GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS) - 1;
    return AG_OK;
}
