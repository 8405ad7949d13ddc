/* What the current context is, and what it can do. No question here raises a GL error. */
#include "backend/gl/driver.h"

#include <stdlib.h>
#include <string.h>

/* From extensions that glcorearb.h leaves out. */
enum {
    SR8 = 0x8FBD,
    SRG8 = 0x8FBE,
    SRGB_ALPHA_DXT1 = 0x8C4D,
    SRGB_ALPHA_DXT3 = 0x8C4E,
    SRGB_ALPHA_DXT5 = 0x8C4F,
};

/* How one API comes by a feature: from a version on, such as 43 for 4.3, or by an extension. */
typedef struct way {
    long since;
    const char *extension;
} way;

enum { ALWAYS = 0, NEVER = 1000 };

typedef struct feature {
    way desktop, es, web;
} feature;

#define EXTENSION(name)                                                                            \
    {                                                                                              \
        NEVER, "GL_" #name                                                                         \
    }

static const feature core = {.desktop = {ALWAYS, NULL}};
static const feature swizzle = {.web = {NEVER, NULL}};
static const feature texture_storage = {.desktop = {42, "GL_ARB_texture_storage"}};
static const feature block_settings = {
    {42, "GL_ARB_compressed_texture_pixel_storage"}, {NEVER, NULL}, {NEVER, NULL}};
static const feature copy_image = {{43, "GL_ARB_copy_image"}, {32, NULL}, {NEVER, NULL}};
static const feature float_targets = {.es = {32, "GL_EXT_color_buffer_float"},
                                      .web = EXTENSION(EXT_color_buffer_float)};

static const feature srgb_r8 = {
    EXTENSION(EXT_texture_sRGB_R8), EXTENSION(EXT_texture_sRGB_R8), {NEVER, NULL}};
static const feature srgb_rg8 = {
    EXTENSION(EXT_texture_sRGB_RG8), EXTENSION(EXT_texture_sRGB_RG8), {NEVER, NULL}};
static const feature s3tc = {EXTENSION(EXT_texture_compression_s3tc),
                             EXTENSION(EXT_texture_compression_s3tc),
                             EXTENSION(WEBGL_compressed_texture_s3tc)};
static const feature srgb_s3tc = {EXTENSION(EXT_texture_compression_s3tc),
                                  EXTENSION(EXT_texture_compression_s3tc_srgb),
                                  EXTENSION(WEBGL_compressed_texture_s3tc_srgb)};
static const feature rgtc = {.es = EXTENSION(EXT_texture_compression_rgtc),
                             .web = EXTENSION(EXT_texture_compression_rgtc)};
static const feature bptc = {{42, "GL_ARB_texture_compression_bptc"},
                             EXTENSION(EXT_texture_compression_bptc),
                             EXTENSION(EXT_texture_compression_bptc)};
static const feature etc2 = {.desktop = {43, "GL_ARB_ES3_compatibility"},
                             .web = EXTENSION(WEBGL_compressed_texture_etc)};
static const feature astc = {EXTENSION(KHR_texture_compression_astc_ldr),
                             {32, "GL_KHR_texture_compression_astc_ldr"},
                             EXTENSION(WEBGL_compressed_texture_astc)};

static const struct format {
    const feature *needs, *srgb_needs;
    GLenum linear, srgb, channels, type;
} formats[] = {
    [AG_FORMAT_RGBA8] = {&core, &core, GL_RGBA8, GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE},
    /* OpenGL ES has no BGRA, so the texture swizzles. */
    [AG_FORMAT_BGRA8] = {&swizzle, &swizzle, GL_RGBA8, GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE},
    [AG_FORMAT_R8] = {&core, &srgb_r8, GL_R8, SR8, GL_RED, GL_UNSIGNED_BYTE},
    [AG_FORMAT_RG8] = {&core, &srgb_rg8, GL_RG8, SRG8, GL_RG, GL_UNSIGNED_BYTE},
    [AG_FORMAT_RGBA16F] = {&core, &core, GL_RGBA16F, 0, GL_RGBA, GL_HALF_FLOAT},
#define S3TC(linear, srgb)                                                                         \
    {                                                                                              \
        &s3tc, &srgb_s3tc, linear, srgb, 0, 0                                                      \
    }
#define BLOCKS(needs, linear, srgb)                                                                \
    {                                                                                              \
        &(needs), &(needs), linear, srgb, 0, 0                                                     \
    }
    [AG_FORMAT_BC1] = S3TC(GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, SRGB_ALPHA_DXT1),
    [AG_FORMAT_BC2] = S3TC(GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, SRGB_ALPHA_DXT3),
    [AG_FORMAT_BC3] = S3TC(GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, SRGB_ALPHA_DXT5),
    [AG_FORMAT_BC4] = BLOCKS(rgtc, GL_COMPRESSED_RED_RGTC1, 0),
    [AG_FORMAT_BC5] = BLOCKS(rgtc, GL_COMPRESSED_RG_RGTC2, 0),
    [AG_FORMAT_BC6H] = BLOCKS(bptc, GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, 0),
    [AG_FORMAT_BC7] =
        BLOCKS(bptc, GL_COMPRESSED_RGBA_BPTC_UNORM, GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM),
    [AG_FORMAT_ETC2_RGB8] = BLOCKS(etc2, GL_COMPRESSED_RGB8_ETC2, GL_COMPRESSED_SRGB8_ETC2),
    [AG_FORMAT_ETC2_RGBA8] =
        BLOCKS(etc2, GL_COMPRESSED_RGBA8_ETC2_EAC, GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC),
#define ASTC(size)                                                                                 \
    BLOCKS(astc, GL_COMPRESSED_RGBA_ASTC_##size##_KHR, GL_COMPRESSED_SRGB8_ALPHA8_ASTC_##size##_KHR)
    [AG_FORMAT_ASTC_4X4] = ASTC(4x4),
    [AG_FORMAT_ASTC_5X5] = ASTC(5x5),
    [AG_FORMAT_ASTC_6X6] = ASTC(6x6),
    [AG_FORMAT_ASTC_8X8] = ASTC(8x8),
};

/* The context while it is being examined. */
typedef struct context {
    ag_gl *gl;
    long version;
    const char *missing_function;
} context;

typedef void (*any_function)(void);

static any_function find(context *current, const char *name)
{
    const ag_gl_desc *desc = &current->gl->desc;
    void *address = desc->get_proc_address(desc->user, name);
    any_function function;
    memcpy(&function, &address, sizeof function);
    if (!address)
        current->missing_function = name;
    return function;
}

static uint32_t get_number(const ag_gl *gl, GLenum name)
{
    GLint number = 0;
    gl->call.GetIntegerv(name, &number);
    return (uint32_t)number;
}

static bool has_extension(const ag_gl *gl, const char *name)
{
    for (uint32_t i = get_number(gl, GL_NUM_EXTENSIONS); i-- > 0;) {
        const char *offered = (const char *)gl->call.GetStringi(GL_EXTENSIONS, i);
        if (offered && strcmp(offered, name) == 0)
            return true;
    }
    return false;
}

static way way_to(const context *current, const feature *wanted)
{
    ag_gl_api api = current->gl->api;
    return api == AG_GL_DESKTOP ? wanted->desktop : api == AG_GL_ES ? wanted->es : wanted->web;
}

static bool has(const context *current, const feature *wanted)
{
    way here = way_to(current, wanted);
    return current->version >= here.since ||
           (here.extension && has_extension(current->gl, here.extension));
}

/* "4.6.0 Vendor" gives 46, and "OpenGL ES 3.2 Vendor" 32. */
static long version_number(const char *version)
{
    char *after;
    long major = strtol(version + strcspn(version, "0123456789"), &after, 10);
    return 10 * major + (*after == '.' ? strtol(after + 1, NULL, 10) : 0);
}

static ag_status identify(context *current)
{
    ag_gl *gl = current->gl;
    const ag_logger *logger = &gl->gpu.logger;
    ag_glGetString get_string = (ag_glGetString)find(current, "glGetString");
    if (!get_string)
        return AG_REFUSE(logger, AG_UNSUPPORTED, "get_proc_address did not find glGetString");
    const char *version = (const char *)get_string(GL_VERSION);
    if (!version)
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "no OpenGL context is current on this thread");
    /* Emscripten says "OpenGL ES 3.0 (WebGL 2.0 ...)". */
    gl->api = strstr(version, "WebGL")                  ? AG_GL_WEB
              : strstr(version, "OpenGL ES") == version ? AG_GL_ES
                                                        : AG_GL_DESKTOP;
    current->version = version_number(version);
    if (current->version < (gl->api == AG_GL_DESKTOP ? 33 : 30))
        return AG_REFUSE(logger, AG_UNSUPPORTED,
                         "OpenGL 3.3, OpenGL ES 3.0 or WebGL 2 is needed, but the context is %s",
                         version);
    if (gl->api == AG_GL_WEB && (gl->desc.flags & AG_GL_SHARED))
        return AG_REFUSE(logger, AG_UNSUPPORTED, "AG_GL_SHARED is set, but WebGL shares nothing");
    return AG_OK;
}

static const char *name_of_copy_image(const context *current)
{
    if (has(current, &copy_image))
        return "glCopyImageSubData";
    if (has_extension(current->gl, "GL_OES_copy_image"))
        return "glCopyImageSubDataOES";
    return has_extension(current->gl, "GL_EXT_copy_image") ? "glCopyImageSubDataEXT" : NULL;
}

/* A loader may find any name, so only the version and the extensions say what is there. */
static ag_status load_functions(context *current)
{
    ag_gl *gl = current->gl;
    gl->call = (ag_gl_functions){0};
#define LOAD(result, name, ...) gl->call.name = (ag_gl##name)find(current, "gl" #name);
    AG_GL_COMMON_FUNCTIONS(LOAD)
    if (!current->missing_function) {
        if (gl->api != AG_GL_WEB) {
            AG_GL_NATIVE_FUNCTIONS(LOAD)
        }
        if (has(current, &texture_storage)) {
            AG_GL_STORAGE_FUNCTIONS(LOAD)
        } else {
            AG_GL_IMAGE_FUNCTIONS(LOAD)
        }
        const char *copy = name_of_copy_image(current);
        if (copy)
            gl->call.CopyImageSubData = (ag_glCopyImageSubData)find(current, copy);
    }
    if (current->missing_function)
        return AG_REFUSE(&gl->gpu.logger, AG_UNSUPPORTED, "get_proc_address did not find %s",
                         current->missing_function);
    return AG_OK;
}

static ag_status choose_format(const context *current)
{
    ag_gl *gl = current->gl;
    const ag_page_spec *spec = &gl->gpu.spec;
    bool srgb = spec->flags & AG_PAGES_SRGB;
    char name[32];
    const struct format *format =
        (size_t)spec->format < sizeof formats / sizeof *formats ? &formats[spec->format] : NULL;
    if (!format || (srgb && !format->srgb))
        return AG_REFUSE(&gl->gpu.logger, AG_UNSUPPORTED, "OpenGL does not have %s",
                         ag_gpu_format_name(spec, name));
    const feature *needs = srgb && has(current, format->needs) ? format->srgb_needs : format->needs;
    const char *extension = way_to(current, needs).extension;
    if (!has(current, needs) && !extension)
        return AG_REFUSE(&gl->gpu.logger, AG_UNSUPPORTED, "WebGL does not have %s",
                         ag_gpu_format_name(spec, name));
    if (!has(current, needs))
        return AG_REFUSE(&gl->gpu.logger, AG_UNSUPPORTED, "%s needs %s, which the context lacks",
                         ag_gpu_format_name(spec, name), extension);
    gl->format =
        (ag_gl_format){srgb ? format->srgb : format->linear, format->channels, format->type};
    return AG_OK;
}

static bool can_be_in_framebuffer(const context *current)
{
    ag_gl_format format = current->gl->format;
    if (format.internal == GL_RGBA16F)
        return has(current, &float_targets) ||
               has_extension(current->gl, "GL_EXT_color_buffer_half_float");
    return format.channels && format.internal != SR8 && format.internal != SRG8;
}

/* Desktop hardware, which S3TC gives away, has its driver decode these. A copy within one such
 * texture can then take hundreds of milliseconds. */
static bool is_emulated(const context *current)
{
    const feature *family = formats[current->gl->gpu.spec.format].needs;
    return (family == &etc2 || family == &astc) &&
           (current->gl->api == AG_GL_DESKTOP || has(current, &s3tc));
}

/* The atlas reads the back end's flags and copy mode again after this. */
static void choose_copy_mode(const context *current)
{
    ag_gl *gl = current->gl;
    ag_backend *backend = &gl->gpu.backend;
    backend->flags = gl->gpu.driver->backend_flags;
    backend->copy_mode = gl->desc.copy_mode;
    if (!gl->call.CopyImageSubData && !can_be_in_framebuffer(current)) {
        char name[32];
        ag_log(&gl->gpu.logger, AG_LOG_WARNING,
               "%s cannot be copied without glCopyImageSubData, which the context lacks: there "
               "will be no compaction, patches, imports or pages that grow",
               ag_gpu_format_name(&gl->gpu.spec, name));
        backend->flags &= ~AG_BACKEND_IMPORTS;
        backend->copy_mode = AG_COPY_NEVER;
    } else if (backend->copy_mode == AG_COPY_WITHIN_PAGE &&
               (!gl->call.CopyImageSubData || is_emulated(current))) {
        /* A copy from a framebuffer to its own attachment is a feedback loop. */
        backend->copy_mode = AG_COPY_THROUGH_SCRATCH;
    }
}

ag_status ag_gl_check(ag_gpu *gpu)
{
    ag_gl *gl = ag_gl_of(gpu);
    context current = {.gl = gl};
    ag_status status = identify(&current);
    if (status == AG_OK)
        status = load_functions(&current);
    if (status == AG_OK)
        status = choose_format(&current);
    if (status != AG_OK)
        return status;
    choose_copy_mode(&current);
    gl->has_block_settings = has(&current, &block_settings);
    gl->unit = GL_TEXTURE0 + get_number(gl, GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS) - 1;
    uint32_t side = get_number(gl, GL_MAX_TEXTURE_SIZE);
    return ag_gpu_check_extent(
        gpu, (ag_gpu_extent){side, side, get_number(gl, GL_MAX_ARRAY_TEXTURE_LAYERS)});
}
