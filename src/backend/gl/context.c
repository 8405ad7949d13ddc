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

/* The extensions that a format needs; NULL where the API itself has it. */
typedef struct needs {
    const char *desktop, *es, *desktop_srgb, *es_srgb;
} needs;

static const needs core = {0};
static const needs r8 = {NULL, NULL, "GL_EXT_texture_sRGB_R8", "GL_EXT_texture_sRGB_R8"};
static const needs rg8 = {NULL, NULL, "GL_EXT_texture_sRGB_RG8", "GL_EXT_texture_sRGB_RG8"};
static const needs s3tc = {"GL_EXT_texture_compression_s3tc", "GL_EXT_texture_compression_s3tc",
                           NULL, "GL_EXT_texture_compression_s3tc_srgb"};
static const needs rgtc = {.es = "GL_EXT_texture_compression_rgtc"};
static const needs bptc = {.es = "GL_EXT_texture_compression_bptc"};
static const needs astc = {.desktop = "GL_KHR_texture_compression_astc_ldr"};

static const struct format {
    const needs *needs;
    GLenum linear, srgb, channels, type;
} formats[] = {
    [AG_FORMAT_RGBA8] = {&core, GL_RGBA8, GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE},
    /* OpenGL ES has no BGRA, so the texture swizzles. */
    [AG_FORMAT_BGRA8] = {&core, GL_RGBA8, GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE},
    [AG_FORMAT_R8] = {&r8, GL_R8, SR8, GL_RED, GL_UNSIGNED_BYTE},
    [AG_FORMAT_RG8] = {&rg8, GL_RG8, SRG8, GL_RG, GL_UNSIGNED_BYTE},
    [AG_FORMAT_RGBA16F] = {&core, GL_RGBA16F, 0, GL_RGBA, GL_HALF_FLOAT},
#define BLOCKS(needs, linear, srgb)                                                                \
    {                                                                                              \
        &(needs), linear, srgb, 0, 0                                                               \
    }
    [AG_FORMAT_BC1] = BLOCKS(s3tc, GL_COMPRESSED_RGBA_S3TC_DXT1_EXT, SRGB_ALPHA_DXT1),
    [AG_FORMAT_BC2] = BLOCKS(s3tc, GL_COMPRESSED_RGBA_S3TC_DXT3_EXT, SRGB_ALPHA_DXT3),
    [AG_FORMAT_BC3] = BLOCKS(s3tc, GL_COMPRESSED_RGBA_S3TC_DXT5_EXT, SRGB_ALPHA_DXT5),
    [AG_FORMAT_BC4] = BLOCKS(rgtc, GL_COMPRESSED_RED_RGTC1, 0),
    [AG_FORMAT_BC5] = BLOCKS(rgtc, GL_COMPRESSED_RG_RGTC2, 0),
    [AG_FORMAT_BC6H] = BLOCKS(bptc, GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT, 0),
    [AG_FORMAT_BC7] =
        BLOCKS(bptc, GL_COMPRESSED_RGBA_BPTC_UNORM, GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM),
    [AG_FORMAT_ETC2_RGB8] = BLOCKS(core, GL_COMPRESSED_RGB8_ETC2, GL_COMPRESSED_SRGB8_ETC2),
    [AG_FORMAT_ETC2_RGBA8] =
        BLOCKS(core, GL_COMPRESSED_RGBA8_ETC2_EAC, GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC),
#define ASTC(size)                                                                                 \
    BLOCKS(astc, GL_COMPRESSED_RGBA_ASTC_##size##_KHR, GL_COMPRESSED_SRGB8_ALPHA8_ASTC_##size##_KHR)
    [AG_FORMAT_ASTC_4X4] = ASTC(4x4),
    [AG_FORMAT_ASTC_5X5] = ASTC(5x5),
    [AG_FORMAT_ASTC_6X6] = ASTC(6x6),
    [AG_FORMAT_ASTC_8X8] = ASTC(8x8),
};

typedef void (*any_function)(void);

static any_function find(const ag_gl *gl, const char *name, const char **missing)
{
    void *address = gl->desc.get_proc_address(gl->desc.user, name);
    any_function function;
    memcpy(&function, &address, sizeof function);
    if (!address)
        *missing = name;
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
    for (uint32_t i = get_number(gl, GL_NUM_EXTENSIONS); i-- > 0;)
        if (strcmp((const char *)gl->call.GetStringi(GL_EXTENSIONS, i), name) == 0)
            return true;
    return false;
}

/* "4.6.0 Vendor" gives 46, and "OpenGL ES 3.2 Vendor" 32. */
static long version_number(const char *version)
{
    char *after;
    long major = strtol(version + strcspn(version, "0123456789"), &after, 10);
    return 10 * major + (*after == '.' ? strtol(after + 1, NULL, 10) : 0);
}

static ag_status load_functions(ag_gl *gl)
{
    const ag_logger *logger = &gl->gpu.logger;
    const char *missing = NULL;
    PFNGLGETSTRINGPROC get_string = (PFNGLGETSTRINGPROC)find(gl, "glGetString", &missing);
    if (!get_string)
        return AG_REFUSE(logger, AG_UNSUPPORTED, "get_proc_address did not find glGetString");
    const char *version = (const char *)get_string(GL_VERSION);
    if (!version)
        return AG_REFUSE(logger, AG_BAD_ARGUMENT, "no OpenGL context is current on this thread");
    gl->is_es = strncmp(version, "OpenGL ES", strlen("OpenGL ES")) == 0;
    if (version_number(version) < (gl->is_es ? 32 : 43))
        return AG_REFUSE(logger, AG_UNSUPPORTED,
                         "OpenGL 4.3 or OpenGL ES 3.2 is needed, but the context is %s", version);

#define LOAD(name, NAME) gl->call.name = (PFNGL##NAME##PROC)find(gl, "gl" #name, &missing);
    AG_GL_FUNCTIONS(LOAD)
    if (missing)
        return AG_REFUSE(logger, AG_UNSUPPORTED, "get_proc_address did not find %s", missing);

    const char *reset = NULL;
    if (gl->is_es || version_number(version) >= 45 || has_extension(gl, "GL_KHR_robustness"))
        reset = "glGetGraphicsResetStatus";
    else if (has_extension(gl, "GL_ARB_robustness"))
        reset = "glGetGraphicsResetStatusARB";
    gl->call.GetGraphicsResetStatus =
        reset ? (PFNGLGETGRAPHICSRESETSTATUSPROC)find(gl, reset, &missing) : NULL;
    return AG_OK;
}

static ag_status choose_format(ag_gl *gl)
{
    const ag_page_spec *spec = &gl->gpu.spec;
    bool srgb = spec->flags & AG_PAGES_SRGB;
    char name[32];
    const struct format *format =
        (size_t)spec->format < sizeof formats / sizeof *formats ? &formats[spec->format] : NULL;
    if (!format || (srgb && !format->srgb))
        return AG_REFUSE(&gl->gpu.logger, AG_UNSUPPORTED, "OpenGL does not have %s",
                         ag_gpu_format_name(spec, name));
    const char *extensions[] = {
        gl->is_es ? format->needs->es : format->needs->desktop,
        gl->is_es ? format->needs->es_srgb : format->needs->desktop_srgb,
    };
    for (int i = 0; i < (srgb ? 2 : 1); i++)
        if (extensions[i] && !has_extension(gl, extensions[i]))
            return AG_REFUSE(&gl->gpu.logger, AG_UNSUPPORTED,
                             "%s needs %s, which the context lacks", ag_gpu_format_name(spec, name),
                             extensions[i]);
    gl->format =
        (ag_gl_format){srgb ? format->srgb : format->linear, format->channels, format->type};
    return AG_OK;
}

ag_status ag_gl_check(ag_gpu *gpu)
{
    ag_gl *gl = ag_gl_of(gpu);
    ag_status status = load_functions(gl);
    if (status == AG_OK)
        status = choose_format(gl);
    if (status != AG_OK)
        return status;
    uint32_t side = get_number(gl, GL_MAX_TEXTURE_SIZE);
    return ag_gpu_check_extent(
        gpu, (ag_gpu_extent){side, side, get_number(gl, GL_MAX_ARRAY_TEXTURE_LAYERS)});
}
