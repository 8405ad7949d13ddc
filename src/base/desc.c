#include "base/desc.h"

#include <string.h>

/* Anything larger is an uninitialized `struct_size`, not a later version. */
enum { LARGEST_DESC = 4096 };

static size_t plausible_size(const void *desc)
{
    uint32_t size;
    memcpy(&size, desc, sizeof size);
    return size >= 2 * sizeof size && size <= LARGEST_DESC && size % sizeof size == 0 ? size : 0;
}

bool ag_desc_read(void *known, size_t known_size, const void *given)
{
    memset(known, 0, known_size);
    if (!given)
        return true;
    size_t size = plausible_size(given);
    for (size_t at = known_size; at < size; at++)
        if (((const unsigned char *)given)[at])
            return false;
    memcpy(known, given, size < known_size ? size : known_size);
    return size != 0;
}

bool ag_desc_write(void *wanted, const void *known, size_t known_size)
{
    size_t size = wanted ? plausible_size(wanted) : 0;
    if (!size)
        return false;
    size_t skip = sizeof(uint32_t);
    memset((char *)wanted + skip, 0, size - skip);
    memcpy((char *)wanted + skip, (const char *)known + skip,
           (size < known_size ? size : known_size) - skip);
    return true;
}
