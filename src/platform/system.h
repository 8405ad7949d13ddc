/* Which system this is. Any that is not Windows is taken to have POSIX threads. */
#ifndef AG_PLATFORM_SYSTEM_H
#define AG_PLATFORM_SYSTEM_H

#if defined(_WIN32)
#define AG_WINDOWS 1
#else
#define AG_WINDOWS 0
#endif

/* Linux's own calls only make things faster. AG_STANDARD_C does without them, as other systems do,
 * so that their code can be tested on Linux. */
#if defined(__linux__) && !defined(AG_STANDARD_C)
#define AG_LINUX_CALLS 1
#else
#define AG_LINUX_CALLS 0
#endif

#endif
