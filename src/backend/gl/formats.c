/* Which formats the context has, and how it can copy each. */
#include "backend/gl/driver.h"

/* From extensions that Khronos's core header leaves out. */
enum {
    SR8 = 0x8FBD,
    SRG8 = 0x8FBE,
    SRGB_ALPHA_DXT1 = 0x8C4D,
    SRGB_ALPHA_DXT3 = 0x8C4E,
    SRGB_ALPHA_DXT5 = 0x8C4F,
};

#define EXTENSION(name)                                                                            \
    {                                                                                              \
        AG_GL_NEVER, "GL_" #name                                                                   \
    }

static const ag_gl_feature core = {.desktop = {AG_GL_ALWAYS, NULL}};
static const ag_gl_feature swizzle = {.web = {AG_GL_NEVER, NULL}};
static const ag_gl_feature float_targets = {.es = {32, "GL_EXT_color_buffer_float"},
                                            .web = EXTENSION(EXT_color_buffer_float)};

static const ag_gl_feature srgb_r8 = {
    EXTENSION(EXT_texture_sRGB_R8), EXTENSION(EXT_texture_sRGB_R8), {AG_GL_NEVER, NULL}};
static const ag_gl_feature srgb_rg8 = {
    EXTENSION(EXT_texture_sRGB_RG8), EXTENSION(EXT_texture_sRGB_RG8), {AG_GL_NEVER, NULL}};
static const ag_gl_feature s3tc = {EXTENSION(EXT_texture_compression_s3tc),
                                   EXTENSION(EXT_texture_compression_s3tc),
                                   EXTENSION(WEBGL_compressed_texture_s3tc)};
static const ag_gl_feature srgb_s3tc = {EXTENSION(EXT_texture_compression_s3tc),
                                        EXTENSION(EXT_texture_compression_s3tc_srgb),
                                        EXTENSION(WEBGL_compressed_texture_s3tc_srgb)};
static const ag_gl_feature rgtc = {.es = EXTENSION(EXT_texture_compression_rgtc),
                                   .web = EXTENSION(EXT_texture_compression_rgtc)};
static const ag_gl_feature bptc = {{42, "GL_ARB_texture_compression_bptc"},
                                   EXTENSION(EXT_texture_compression_bptc),
                                   EXTENSION(EXT_texture_compression_bptc)};
static const ag_gl_feature etc2 = {.desktop = {43, "GL_ARB_ES3_compatibility"},
                                   .web = EXTENSION(WEBGL_compressed_texture_etc)};
static const ag_gl_feature astc = {EXTENSION(KHR_texture_compression_astc_ldr),
                                   {32, "GL_KHR_texture_compression_astc_ldr"},
                                   EXTENSION(WEBGL_compressed_texture_astc)};

static const struct format {
    const ag_gl_feature *needs, *srgb_needs;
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

ag_status ag_gl_choose_format(ag_gl *gl)
{
    const ag_page_spec *spec = &gl->gpu.spec;
    bool srgb = spec->flags & AG_PAGES_SRGB;
    char name[32];
    const struct format *format =
        (size_t)spec->format < sizeof formats / sizeof *formats ? &formats[spec->format] : NULL;
    if (!format || (srgb && !format->srgb))
        return AG_REFUSE(&gl->gpu.logger, AG_UNSUPPORTED, "OpenGL does not have %s",
                         ag_gpu_format_name(spec, name));
    const ag_gl_feature *needs =
        srgb && ag_gl_has(gl, format->needs) ? format->srgb_needs : format->needs;
    const char *extension = ag_gl_way_to(gl, needs).extension;
    if (!ag_gl_has(gl, needs) && !extension)
        return AG_REFUSE(&gl->gpu.logger, AG_UNSUPPORTED, "WebGL does not have %s",
                         ag_gpu_format_name(spec, name));
    if (!ag_gl_has(gl, needs))
        return AG_REFUSE(&gl->gpu.logger, AG_UNSUPPORTED, "%s needs %s, which the context lacks",
                         ag_gpu_format_name(spec, name), extension);
    gl->format =
        (ag_gl_format){srgb ? format->srgb : format->linear, format->channels, format->type};
    return AG_OK;
}

static bool can_be_in_framebuffer(const ag_gl *gl)
{
    ag_gl_format format = gl->format;
    if (format.internal == GL_RGBA16F)
        return ag_gl_has(gl, &float_targets) ||
               ag_gl_has_extension(gl, "GL_EXT_color_buffer_half_float");
    return format.channels && format.internal != SR8 && format.internal != SRG8;
}

/* Desktop hardware, which S3TC gives away, has its driver decode these. A copy within one such
 * texture can then take hundreds of milliseconds. */
static bool is_emulated(const ag_gl *gl)
{
    const ag_gl_feature *family = formats[gl->gpu.spec.format].needs;
    return (family == &etc2 || family == &astc) &&
           (gl->api == AG_GL_DESKTOP || ag_gl_has(gl, &s3tc));
}

/* The atlas reads the back end's flags and copy mode again after this. A framebuffer cannot be
 * copied to its own attachment. */
void ag_gl_choose_copy_mode(ag_gl *gl)
{
    ag_backend *backend = &gl->gpu.backend;
    backend->flags = gl->gpu.driver->backend_flags;
    backend->copy_mode = gl->desc.copy_mode;
    if (!gl->call.CopyImageSubData && !can_be_in_framebuffer(gl)) {
        char name[32];
        ag_log(&gl->gpu.logger, AG_LOG_WARNING,
               "%s cannot be copied without glCopyImageSubData, which the context lacks: there "
               "will be no compaction, patches, imports or pages that grow",
               ag_gpu_format_name(&gl->gpu.spec, name));
        backend->flags &= ~AG_BACKEND_IMPORTS;
        backend->copy_mode = AG_COPY_NEVER;
    } else if (backend->copy_mode == AG_COPY_WITHIN_PAGE &&
               (!gl->call.CopyImageSubData || is_emulated(gl))) {
        backend->copy_mode = AG_COPY_THROUGH_SCRATCH;
    }
}
