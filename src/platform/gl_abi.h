/* The two things in OpenGL's binary interface that standard C cannot spell. */
#ifndef AG_PLATFORM_GL_ABI_H
#define AG_PLATFORM_GL_ABI_H

typedef struct __GLsync *GLsync; /* NOLINT(*-reserved-identifier,cert-dcl*): GL's own name */

#ifdef _WIN32
#define AG_GL_CALL __stdcall
#else
#define AG_GL_CALL
#endif

#endif
