/* What every other atlasgate header shares: statuses, handles, hooks and limits.
 *
 * Conventions of the whole API:
 *  - A desc starts with `struct_size`, and zero in any other member asks for the default.
 *  - A struct that the library fills and that has a `struct_size` is written up to that size.
 *  - A refused call changes nothing, and its status names the cause.
 *  - A call that returns a status answers a NULL it cannot use with AG_BAD_ARGUMENT. Other calls
 *    do not check.
 *  - A create that fails sets its result to NULL, and an add that fails gives the handle 0.
 *  - Members named `reserved` are zero. Callbacks must not throw or longjmp.
 *  - "Threads:" says who may make a call. */
#ifndef ATLASGATE_BASE_H
#define ATLASGATE_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* On Windows a program may define AG_DLL if it links the DLL, which saves a jump in each call. */
#ifndef AG_API
#if defined(_WIN32) && defined(AG_BUILDING_DLL)
#define AG_API __declspec(dllexport)
#elif defined(_WIN32) && defined(AG_DLL)
#define AG_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define AG_API __attribute__((visibility("default")))
#else
#define AG_API
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define AG_VERSION_MAJOR 1
#define AG_VERSION_MINOR 1
#define AG_VERSION_PATCH 0

#define AG_MAX_SPRITES 16777216u /* alive at once in one atlas or gate */
#define AG_MAX_PAGES 4096u       /* open at once */
#define AG_MAX_PAGE_SIDE 32768u  /* texels */
#define AG_MAX_LEVELS 12u        /* mip levels, the base level included */

/** Later versions may add statuses: treat an unknown one as a failure. */
typedef enum ag_status {
    AG_OK = 0,
    AG_PENDING = 1,         /* not finished, or newer than the snapshot that was asked */
    AG_BAD_ARGUMENT = 2,    /* the log hook hears which one */
    AG_OUT_OF_MEMORY = 3,   /* the allocator, or the system, refused */
    AG_TOO_LARGE = 4,       /* with its gutter, larger than any page can be */
    AG_FULL = 5,            /* not enough free area at the page cap */
    AG_FRAGMENTED = 6,      /* enough free area, but not in one piece */
    AG_SPACE_HELD = 7,      /* there will be area once readers and copies let go of it */
    AG_BUSY = 8,            /* the object is still in use */
    AG_STALE_HANDLE = 9,    /* the sprite or page is gone, or belongs elsewhere */
    AG_STALE_TICKET = 10,   /* the ticket or batch has ended, or belongs elsewhere */
    AG_INCOMPLETE = 11,     /* copies are still out */
    AG_COPY_FAILED = 12,    /* an upload or copy was reported as failed */
    AG_QUEUE_FULL = 13,     /* too many changes are unfinished */
    AG_BACKLOG = 14,        /* too much memory is waiting for a grace period */
    AG_SUPERSEDED = 15,     /* a newer change to the sprite took this one's place */
    AG_WOULD_DEADLOCK = 16, /* a call that waits, made in a read section or a callback */
    AG_DEVICE_LOST = 17,    /* the pages' pixels are gone */
    AG_UNSUPPORTED = 18,    /* the back end or device cannot do this */
    AG_LIMIT = 19,          /* past one of the AG_MAX_ limits */
    AG_NOT_FOUND = 20,      /* no sprite has that key */
    AG_FORGOTTEN = 21,      /* the outcome is too old to be remembered */
    AG_NO_THREAD = 22,      /* the system refused to start a thread */
    AG_EMPTY_PLAN = 23,     /* a plan or group without entries */
    AG_DUPLICATE = 24,      /* a plan or group names one sprite twice */
    AG_BAD_RECT = 25,       /* empty, overflowing, or outside its page or region */
    AG_SIZE_CHANGED = 26,   /* a move's source and destination differ in size */
    AG_WRONG_SOURCE = 27,   /* a move's source is not where the sprite is visible */
    AG_OVERLAP = 28,        /* a destination overlaps something that is not free */
    AG_STATUS_MAX_ENUM = 0x7fffffff
} ag_status;

/** A sentence fragment for `status`, in static storage; never NULL.
 *  Threads: any. */
AG_API const char *ag_status_text(ag_status status);

/** The version of the library that is running, as "major.minor.patch".
 *  Threads: any. */
AG_API const char *ag_version(void);

/** Names one image for as long as it lives, wherever it moves. 0 is none.
 *  No value is given out twice by one atlas or gate. */
typedef struct ag_sprite {
    uint64_t bits;
} ag_sprite;

/** A small dense number for indexing arrays by sprite. A later sprite may get the same slot. */
#define AG_SPRITE_SLOT(sprite) ((uint32_t)((sprite).bits & 0xffffffu))

/** Texels from the page's first row and column. */
typedef struct ag_rect {
    uint32_t x, y, width, height;
} ag_rect;

/** One texture or array layer. */
typedef struct ag_page {
    uint32_t id;    /* never reused; 0 is none */
    uint32_t index; /* dense, for descriptors and layers; reused once the page is gone */
    uint32_t width, height;
} ag_page;

/** What became of a copy, or of a batch of them. */
typedef enum ag_report {
    AG_REPORT_FINISHED = 1,  /* every texel is written, and nothing more will be touched */
    AG_REPORT_FAILED = 2,    /* it went wrong, and nothing more will be touched */
    AG_REPORT_CANCELLED = 3, /* it never ran and never will */
    AG_REPORT_ORDERED = 4,   /* it will run before any draw that uses a later snapshot;
                                one of the other three must follow */
    AG_REPORT_MAX_ENUM = 0x7fffffff
} ag_report;

/** Where memory comes from. Both functions may be called on any thread, concurrently.
 *  The struct is copied; `user` must outlive what it was given to. */
typedef struct ag_allocator {
    void *user;
    /** Returns NULL on failure. `size` is not 0; `alignment` is a power of two up to 64. */
    void *(*allocate)(void *user, size_t size, size_t alignment);
    /** `memory` is not NULL, and `size` is what it was allocated with. */
    void (*release)(void *user, void *memory, size_t size);
} ag_allocator;

typedef enum ag_log_level {
    AG_LOG_ERROR = 1,   /* why a call was refused, or the device was lost */
    AG_LOG_WARNING = 2, /* a copy or a page failed, and the atlas went on */
    AG_LOG_LEVEL_MAX_ENUM = 0x7fffffff
} ag_log_level;

/** Hears the details behind a status, on any thread, concurrently. It must not call atlasgate.
 *  The struct is copied; `user` must outlive what it was given to. */
typedef struct ag_logger {
    void *user;
    void (*write)(void *user, ag_log_level level, const char *message);
} ag_logger;

/** Texel formats. Colour formats with alpha take straight alpha unless the atlas says otherwise. */
typedef enum ag_format {
    AG_FORMAT_RGBA8 = 0,
    AG_FORMAT_BGRA8 = 1,
    AG_FORMAT_R8 = 2,
    AG_FORMAT_RG8 = 3,
    AG_FORMAT_RGBA16F = 4,
    AG_FORMAT_BC1 = 5, /* with one bit of alpha */
    AG_FORMAT_BC2 = 6,
    AG_FORMAT_BC3 = 7,
    AG_FORMAT_BC4 = 8,
    AG_FORMAT_BC5 = 9,
    AG_FORMAT_BC6H = 10, /* unsigned */
    AG_FORMAT_BC7 = 11,
    AG_FORMAT_ETC2_RGB8 = 12,
    AG_FORMAT_ETC2_RGBA8 = 13,
    AG_FORMAT_ASTC_4X4 = 14,
    AG_FORMAT_ASTC_5X5 = 15,
    AG_FORMAT_ASTC_6X6 = 16,
    AG_FORMAT_ASTC_8X8 = 17,
    AG_FORMAT_MAX_ENUM = 0x7fffffff
} ag_format;

/** How a format lies in memory. An uncompressed format has blocks of one texel. */
typedef struct ag_block {
    uint32_t width, height; /* texels */
    uint32_t bytes;
} ag_block;

/** The block of `format`, or all zeros if there is no such format.
 *  Threads: any. */
AG_API ag_block ag_format_block(ag_format format);

/** Lets a child of fork() use atlasgate without calling exec(). Call it once, before forking.
 *  From then on fork() may wait for a grace period that is under way, so never fork inside a read
 *  section. Do not call it if the program installs liburcu-bp's fork handlers itself.
 *  The child may create atlases, and read those it inherits; their threads are not copied, so it
 *  may change or destroy only one that had none and that no other thread was using.
 *  Errors:  AG_OUT_OF_MEMORY.
 *  Threads: any. */
AG_API ag_status ag_enable_fork(void);

#ifdef __cplusplus
}
#endif
#endif
