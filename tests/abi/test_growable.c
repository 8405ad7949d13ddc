/* Programs built against an older or a newer header, whose structs end sooner or later. */
#include "atlasgate/atlasgate.h"
#include "support/testing.h"

enum { UNTOUCHED = 0xa5, ROOM = 512, GROWTH = 16 };

/* A struct as another version would pass it: whatever lies past its size is rubbish. */
typedef union resized {
    unsigned char bytes[ROOM];
    uint32_t struct_size;
    uint64_t alignment;
} resized;

static resized resize(const void *ours, size_t our_size, size_t their_size)
{
    resized theirs;
    memset(theirs.bytes, UNTOUCHED, ROOM);
    memset(theirs.bytes, 0, their_size);
    memcpy(theirs.bytes, ours, our_size < their_size ? our_size : their_size);
    theirs.struct_size = (uint32_t)their_size;
    return theirs;
}

/* `use` passes the desc to the library. Members from `old_size` on must be optional. */
static void expect_growable(ag_status (*use)(const void *desc), const void *desc, size_t size,
                            size_t old_size)
{
    resized older = resize(desc, size, old_size);
    assert_ok(use(&older));

    resized newer = resize(desc, size, size + GROWTH);
    assert_ok(use(&newer));
    newer.bytes[size + GROWTH - 1] = 1;
    assert_int_equal(use(&newer), AG_BAD_ARGUMENT);

    resized forgotten = resize(desc, size, size);
    forgotten.struct_size = 0;
    assert_int_equal(use(&forgotten), AG_BAD_ARGUMENT);
}

static ag_status use_gate_desc(const void *desc)
{
    ag_gate *gate;
    ag_status status = ag_gate_create(desc, &gate);
    assert_ok(ag_gate_destroy(gate));
    return status;
}

static ag_status use_threads_desc(const void *desc)
{
    ag_threads *threads;
    ag_status status = ag_threads_create(desc, &threads);
    assert_ok(ag_threads_destroy(threads));
    return status;
}

static ag_status use_atlas_desc(const void *desc)
{
    ag_atlas *atlas;
    ag_status status = ag_atlas_create(desc, &atlas);
    assert_ok(ag_atlas_destroy(atlas));
    return status;
}

static const ag_backend idle_backend = {.struct_size = sizeof idle_backend};
static const ag_atlas_desc plain_atlas = {
    .struct_size = sizeof plain_atlas, .flags = AG_ATLAS_NO_THREADS, .backend = &idle_backend};

static ag_status use_backend(const void *backend)
{
    ag_atlas_desc desc = plain_atlas;
    desc.backend = backend;
    return use_atlas_desc(&desc);
}

static ag_status use_sprite_desc(const void *desc)
{
    ag_atlas *atlas;
    assert_ok(ag_atlas_create(&plain_atlas, &atlas));
    ag_status status = ag_atlas_add(atlas, desc, NULL, NULL);
    assert_ok(ag_atlas_destroy(atlas));
    return status;
}

TEST(descs_of_other_versions_are_read_up_to_their_size)
{
    ag_gate_desc gate = {0};
    ag_threads_desc threads = {0};
    uint32_t texel = 0;
    ag_sprite_desc sprite = {.width = 1, .height = 1, .pixels = &texel};
    expect_growable(use_gate_desc, &gate, sizeof gate, offsetof(ag_gate_desc, allocator));
    expect_growable(use_threads_desc, &threads, sizeof threads, offsetof(ag_threads_desc, workers));
    expect_growable(use_sprite_desc, &sprite, sizeof sprite, offsetof(ag_sprite_desc, stride));
    expect_growable(use_backend, &idle_backend, sizeof idle_backend, offsetof(ag_backend, user));
    expect_growable(use_atlas_desc, &plain_atlas, sizeof plain_atlas,
                    offsetof(ag_atlas_desc, format));
}

TEST(statistics_are_written_up_to_their_size)
{
    ag_gate *gate;
    ag_page page;
    assert_ok(ag_gate_create(NULL, &gate));
    assert_ok(ag_gate_open_page(gate, 8, 8, &page));
    ag_gate_stats whole = {.struct_size = sizeof whole};
    assert_ok(ag_gate_get_stats(gate, &whole));
    assert_int_equal(whole.total_area, 64);

    for (size_t size = 8; size <= sizeof whole + GROWTH; size += 8) {
        resized stats, expected = resize(&whole, sizeof whole, size);
        memset(stats.bytes, UNTOUCHED, ROOM);
        stats.struct_size = (uint32_t)size;
        assert_ok(ag_gate_get_stats(gate, (void *)&stats));
        assert_memory_equal(stats.bytes, expected.bytes, ROOM);
    }
    assert_ok(ag_gate_destroy(gate));
}
