/* The part of OpenGL that the helper uses. No one header has it on every platform, and the host
 * supplies the functions. tests/gpu/test_gl.c compiles this beside Khronos's, so they must agree.
 */
#ifndef AG_BACKEND_GL_API_H
#define AG_BACKEND_GL_API_H

#include "platform/gl_abi.h"

#include <stdint.h>

typedef unsigned char GLboolean, GLubyte;
typedef int GLint, GLsizei;
typedef unsigned int GLbitfield, GLenum, GLuint;
typedef int64_t GLint64;
typedef uint64_t GLuint64;
typedef intptr_t GLintptr, GLsizeiptr;

#define GL_ACTIVE_TEXTURE 0x84E0
#define GL_BLUE 0x1905
#define GL_BUFFER_SIZE 0x8764
#define GL_CLAMP_TO_EDGE 0x812F
#define GL_COLOR_ATTACHMENT0 0x8CE0
#define GL_COMPRESSED_RED_RGTC1 0x8DBB
#define GL_COMPRESSED_RGB8_ETC2 0x9274
#define GL_COMPRESSED_RGBA8_ETC2_EAC 0x9278
#define GL_COMPRESSED_RGBA_ASTC_4x4_KHR 0x93B0
#define GL_COMPRESSED_RGBA_ASTC_5x5_KHR 0x93B2
#define GL_COMPRESSED_RGBA_ASTC_6x6_KHR 0x93B4
#define GL_COMPRESSED_RGBA_ASTC_8x8_KHR 0x93B7
#define GL_COMPRESSED_RGBA_BPTC_UNORM 0x8E8C
#define GL_COMPRESSED_RGBA_S3TC_DXT1_EXT 0x83F1
#define GL_COMPRESSED_RGBA_S3TC_DXT3_EXT 0x83F2
#define GL_COMPRESSED_RGBA_S3TC_DXT5_EXT 0x83F3
#define GL_COMPRESSED_RGB_BPTC_UNSIGNED_FLOAT 0x8E8F
#define GL_COMPRESSED_RG_RGTC2 0x8DBD
#define GL_COMPRESSED_SRGB8_ALPHA8_ASTC_4x4_KHR 0x93D0
#define GL_COMPRESSED_SRGB8_ALPHA8_ASTC_5x5_KHR 0x93D2
#define GL_COMPRESSED_SRGB8_ALPHA8_ASTC_6x6_KHR 0x93D4
#define GL_COMPRESSED_SRGB8_ALPHA8_ASTC_8x8_KHR 0x93D7
#define GL_COMPRESSED_SRGB8_ALPHA8_ETC2_EAC 0x9279
#define GL_COMPRESSED_SRGB8_ETC2 0x9275
#define GL_COMPRESSED_SRGB_ALPHA_BPTC_UNORM 0x8E8D
#define GL_EXTENSIONS 0x1F03
#define GL_HALF_FLOAT 0x140B
#define GL_LINEAR 0x2601
#define GL_LINEAR_MIPMAP_LINEAR 0x2703
#define GL_MAP_INVALIDATE_RANGE_BIT 0x0004
#define GL_MAP_UNSYNCHRONIZED_BIT 0x0020
#define GL_MAP_WRITE_BIT 0x0002
#define GL_MAX_ARRAY_TEXTURE_LAYERS 0x88FF
#define GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS 0x8B4D
#define GL_MAX_TEXTURE_SIZE 0x0D33
#define GL_NUM_EXTENSIONS 0x821D
#define GL_PIXEL_UNPACK_BUFFER 0x88EC
#define GL_PIXEL_UNPACK_BUFFER_BINDING 0x88EF
#define GL_R8 0x8229
#define GL_READ_FRAMEBUFFER 0x8CA8
#define GL_READ_FRAMEBUFFER_BINDING 0x8CAA
#define GL_RED 0x1903
#define GL_RG 0x8227
#define GL_RG8 0x822B
#define GL_RGBA 0x1908
#define GL_RGBA16F 0x881A
#define GL_RGBA8 0x8058
#define GL_SIGNALED 0x9119
#define GL_SRGB8_ALPHA8 0x8C43
#define GL_STREAM_DRAW 0x88E0
#define GL_SYNC_GPU_COMMANDS_COMPLETE 0x9117
#define GL_SYNC_STATUS 0x9114
#define GL_TEXTURE0 0x84C0
#define GL_TEXTURE_2D 0x0DE1
#define GL_TEXTURE_2D_ARRAY 0x8C1A
#define GL_TEXTURE_BINDING_2D 0x8069
#define GL_TEXTURE_BINDING_2D_ARRAY 0x8C1D
#define GL_TEXTURE_IMMUTABLE_FORMAT 0x912F
#define GL_TEXTURE_MAX_LEVEL 0x813D
#define GL_TEXTURE_MIN_FILTER 0x2801
#define GL_TEXTURE_SWIZZLE_B 0x8E44
#define GL_TEXTURE_SWIZZLE_R 0x8E42
#define GL_TEXTURE_WIDTH 0x1000
#define GL_TEXTURE_WRAP_S 0x2802
#define GL_TEXTURE_WRAP_T 0x2803
#define GL_TIMEOUT_IGNORED 0xFFFFFFFFFFFFFFFFull
#define GL_UNPACK_ALIGNMENT 0x0CF5
#define GL_UNPACK_COMPRESSED_BLOCK_DEPTH 0x9129
#define GL_UNPACK_COMPRESSED_BLOCK_HEIGHT 0x9128
#define GL_UNPACK_COMPRESSED_BLOCK_SIZE 0x912A
#define GL_UNPACK_COMPRESSED_BLOCK_WIDTH 0x9127
#define GL_UNPACK_IMAGE_HEIGHT 0x806E
#define GL_UNPACK_ROW_LENGTH 0x0CF2
#define GL_UNPACK_SKIP_IMAGES 0x806D
#define GL_UNPACK_SKIP_PIXELS 0x0CF4
#define GL_UNPACK_SKIP_ROWS 0x0CF3
#define GL_UNPACK_SWAP_BYTES 0x0CF0
#define GL_UNSIGNALED 0x9118
#define GL_UNSIGNED_BYTE 0x1401
#define GL_VERSION 0x1F02

/* Each list has the result, the name and the parameters. These are in every context. */
#define AG_GL_COMMON_FUNCTIONS(X)                                                                  \
    X(void, ActiveTexture, GLenum)                                                                 \
    X(void, BindBuffer, GLenum, GLuint)                                                            \
    X(void, BindFramebuffer, GLenum, GLuint)                                                       \
    X(void, BindTexture, GLenum, GLuint)                                                           \
    X(void, CompressedTexSubImage2D, GLenum, GLint, GLint, GLint, GLsizei, GLsizei, GLenum,        \
      GLsizei, const void *)                                                                       \
    X(void, CompressedTexSubImage3D, GLenum, GLint, GLint, GLint, GLint, GLsizei, GLsizei,         \
      GLsizei, GLenum, GLsizei, const void *)                                                      \
    X(void, CopyTexSubImage2D, GLenum, GLint, GLint, GLint, GLint, GLint, GLsizei, GLsizei)        \
    X(void, CopyTexSubImage3D, GLenum, GLint, GLint, GLint, GLint, GLint, GLint, GLsizei, GLsizei) \
    X(void, DeleteFramebuffers, GLsizei, const GLuint *)                                           \
    X(void, DeleteSync, GLsync)                                                                    \
    X(void, DeleteTextures, GLsizei, const GLuint *)                                               \
    X(GLsync, FenceSync, GLenum, GLbitfield)                                                       \
    X(void, FramebufferTexture2D, GLenum, GLenum, GLenum, GLuint, GLint)                           \
    X(void, FramebufferTextureLayer, GLenum, GLenum, GLuint, GLint, GLint)                         \
    X(void, GenFramebuffers, GLsizei, GLuint *)                                                    \
    X(void, GenTextures, GLsizei, GLuint *)                                                        \
    X(void, GetIntegerv, GLenum, GLint *)                                                          \
    X(const GLubyte *, GetString, GLenum)                                                          \
    X(const GLubyte *, GetStringi, GLenum, GLuint)                                                 \
    X(void, GetSynciv, GLsync, GLenum, GLsizei, GLsizei *, GLint *)                                \
    X(void, GetTexParameteriv, GLenum, GLenum, GLint *)                                            \
    X(GLboolean, IsBuffer, GLuint)                                                                 \
    X(GLboolean, IsSync, GLsync)                                                                   \
    X(GLboolean, IsTexture, GLuint)                                                                \
    X(void, PixelStorei, GLenum, GLint)                                                            \
    X(void, TexParameteri, GLenum, GLenum, GLint)                                                  \
    X(void, TexSubImage2D, GLenum, GLint, GLint, GLint, GLsizei, GLsizei, GLenum, GLenum,          \
      const void *)                                                                                \
    X(void, TexSubImage3D, GLenum, GLint, GLint, GLint, GLint, GLsizei, GLsizei, GLsizei, GLenum,  \
      GLenum, const void *)

/* These are not for WebGL. */
#define AG_GL_NATIVE_FUNCTIONS(X)                                                                  \
    X(void, BufferData, GLenum, GLsizeiptr, const void *, GLenum)                                  \
    X(void, DeleteBuffers, GLsizei, const GLuint *)                                                \
    X(void, Flush, void)                                                                           \
    X(void, GenBuffers, GLsizei, GLuint *)                                                         \
    X(void, GetBufferParameteri64v, GLenum, GLenum, GLint64 *)                                     \
    X(void *, MapBufferRange, GLenum, GLintptr, GLsizeiptr, GLbitfield)                            \
    X(GLboolean, UnmapBuffer, GLenum)                                                              \
    X(void, WaitSync, GLsync, GLbitfield, GLuint64)

#define AG_GL_STORAGE_FUNCTIONS(X)                                                                 \
    X(void, TexStorage2D, GLenum, GLsizei, GLenum, GLsizei, GLsizei)                               \
    X(void, TexStorage3D, GLenum, GLsizei, GLenum, GLsizei, GLsizei, GLsizei)

/* These stand in for the two above. */
#define AG_GL_IMAGE_FUNCTIONS(X)                                                                   \
    X(void, CompressedTexImage2D, GLenum, GLint, GLenum, GLsizei, GLsizei, GLint, GLsizei,         \
      const void *)                                                                                \
    X(void, CompressedTexImage3D, GLenum, GLint, GLenum, GLsizei, GLsizei, GLsizei, GLint,         \
      GLsizei, const void *)                                                                       \
    X(void, GetTexLevelParameteriv, GLenum, GLint, GLenum, GLint *)                                \
    X(void, TexImage2D, GLenum, GLint, GLint, GLsizei, GLsizei, GLint, GLenum, GLenum,             \
      const void *)                                                                                \
    X(void, TexImage3D, GLenum, GLint, GLint, GLsizei, GLsizei, GLsizei, GLint, GLenum, GLenum,    \
      const void *)

#define AG_GL_FUNCTIONS(X)                                                                         \
    AG_GL_COMMON_FUNCTIONS(X)                                                                      \
    AG_GL_NATIVE_FUNCTIONS(X)                                                                      \
    AG_GL_STORAGE_FUNCTIONS(X)                                                                     \
    AG_GL_IMAGE_FUNCTIONS(X)                                                                       \
    X(void, CopyImageSubData, GLuint, GLenum, GLint, GLint, GLint, GLint, GLuint, GLenum, GLint,   \
      GLint, GLint, GLint, GLsizei, GLsizei, GLsizei)

#define AG_GL_TYPE(result, name, ...) typedef result(AG_GL_CALL *ag_gl##name)(__VA_ARGS__);
AG_GL_FUNCTIONS(AG_GL_TYPE)

typedef struct ag_gl_functions {
#define AG_GL_MEMBER(result, name, ...) ag_gl##name name;
    AG_GL_FUNCTIONS(AG_GL_MEMBER)
} ag_gl_functions;

#endif
