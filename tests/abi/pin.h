#ifndef AG_TESTS_ABI_PIN_H
#define AG_TESTS_ABI_PIN_H

#include <stddef.h>

#define PIN_OFFSET(type, member, offset)                                                           \
    _Static_assert(offsetof(type, member) == (offset), #type "." #member " has moved")
#define PIN_SIZE(type, size) _Static_assert(sizeof(type) == (size), #type " has changed size")
#define PIN_LEAST_SIZE(type, size) _Static_assert(sizeof(type) >= (size), #type " has shrunk")
#define PIN_VALUE(name, value) _Static_assert((name) == (value), #name " has changed")

#endif
