#include "atlasgate/base.h"

const char *ag_status_text(ag_status status)
{
    static const char *const texts[] = {
        [AG_OK] = "success",
        [AG_PENDING] = "still pending",
        [AG_BAD_ARGUMENT] = "bad argument",
        [AG_OUT_OF_MEMORY] = "out of memory",
        [AG_TOO_LARGE] = "too large for any page",
        [AG_FULL] = "the atlas is full",
        [AG_FRAGMENTED] = "enough area, but fragmented",
        [AG_SPACE_HELD] = "the space is still held by readers or copies",
        [AG_BUSY] = "busy: still in use",
        [AG_STALE_HANDLE] = "stale or foreign handle",
        [AG_STALE_TICKET] = "stale or foreign ticket",
        [AG_INCOMPLETE] = "copies are incomplete",
        [AG_COPY_FAILED] = "a copy failed",
        [AG_QUEUE_FULL] = "the queue of changes is full",
        [AG_BACKLOG] = "too much memory is waiting for readers",
        [AG_SUPERSEDED] = "superseded by a newer change",
        [AG_WOULD_DEADLOCK] = "cannot wait inside a read section or a callback",
        [AG_DEVICE_LOST] = "the device was lost",
        [AG_UNSUPPORTED] = "not supported by the back end",
        [AG_LIMIT] = "past a limit of the library",
        [AG_NOT_FOUND] = "no sprite has that key",
        [AG_FORGOTTEN] = "the outcome is no longer remembered",
        [AG_NO_THREAD] = "a thread could not be started",
        [AG_EMPTY_PLAN] = "the plan is empty",
        [AG_DUPLICATE] = "a sprite is named twice",
        [AG_BAD_RECT] = "a rectangle is empty or out of bounds",
        [AG_SIZE_CHANGED] = "a move changes a sprite's size",
        [AG_WRONG_SOURCE] = "a move's source is not where the sprite is",
        [AG_OVERLAP] = "a destination is not free",
    };
    return (size_t)status < sizeof texts / sizeof *texts ? texts[status] : "unknown status";
}

#define TEXT(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

const char *ag_version(void)
{
    return VERSION_TEXT(AG_VERSION_MAJOR, AG_VERSION_MINOR, AG_VERSION_PATCH);
}
