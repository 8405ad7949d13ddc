/* The jemalloc companion, linked as a host links it. */
#include "atlasgate/jemalloc.h"
#include "support/testing.h"

#include <dlfcn.h>

TEST(the_host_keeps_its_own_malloc)
{
    assert_non_null(dlsym(RTLD_DEFAULT, "mallocx"));
    /* The last two are operator new and delete, as a GPU driver loaded later would find them. */
    const char *symbols[] = {"malloc", "free", sizeof(size_t) == 8 ? "_Znwm" : "_Znwj", "_ZdlPv"};
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        Dl_info found;
        assert_true(dladdr(dlsym(RTLD_DEFAULT, symbols[i]), &found));
        assert_null(strstr(found.dli_fname, "jemalloc"));
    }
}

static unsigned arena_of(void *memory)
{
    int (*control)(const char *, void *, size_t *, void *, size_t);
    *(void **)&control = dlsym(RTLD_DEFAULT, "mallctl");
    unsigned index;
    size_t size = sizeof index;
    assert_int_equal(control("arenas.lookup", &index, &size, &memory, sizeof memory), 0);
    return index;
}

TEST(blocks_are_aligned_and_stay_in_their_own_arena)
{
    ag_jemalloc *arenas[2];
    for (int i = 0; i < 2; i++)
        assert_ok(ag_jemalloc_create(&arenas[i]));
    assert_int_not_equal(arena_of(arenas[0]), arena_of(arenas[1]));
    for (size_t size = 1; size < 2000; size++) {
        const ag_allocator *hooks = ag_jemalloc_allocator(arenas[size % 2]);
        size_t alignment = (size_t)1 << size % 7;
        void *memory = hooks->allocate(hooks->user, size, alignment);
        assert_int_equal((uintptr_t)memory % alignment, 0);
        assert_int_equal(arena_of(memory), arena_of(arenas[size % 2]));
        hooks->release(hooks->user, memory, size);
    }
    const ag_allocator *hooks = ag_jemalloc_allocator(arenas[0]);
    assert_null(hooks->allocate(hooks->user, SIZE_MAX / 2, 8));
    for (int i = 0; i < 2; i++)
        assert_ok(ag_jemalloc_destroy(arenas[i]));
}

static void *create_gate(void *arena)
{
    ag_gate *gate;
    ag_gate_desc desc = {.struct_size = sizeof desc, .allocator = ag_jemalloc_allocator(arena)};
    ag_gate_create(&desc, &gate);
    return gate;
}

TEST(an_arena_is_busy_until_what_any_thread_took_is_back)
{
    ag_jemalloc *arena;
    assert_status(ag_jemalloc_create(NULL), AG_BAD_ARGUMENT);
    assert_ok(ag_jemalloc_create(&arena));
    void *gate;
    assert_int_equal(pthread_join(start_thread(create_gate, arena), &gate), 0);
    assert_status(ag_jemalloc_destroy(arena), AG_BUSY);
    assert_ok(ag_gate_destroy(gate));
    assert_ok(ag_jemalloc_destroy(arena));
    assert_ok(ag_jemalloc_destroy(NULL));
}

TEST(destroyed_arenas_do_not_use_up_jemallocs_4095)
{
    for (int i = 0; i < 4200; i++) {
        ag_jemalloc *arena;
        assert_ok(ag_jemalloc_create(&arena));
        assert_ok(ag_jemalloc_destroy(arena));
    }
}
