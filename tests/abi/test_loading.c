/* A host that loads the library as a plug-in would, and unloads it. It is not linked with it. */
#include "atlasgate/atlas.h"
#include "atlasgate/cpu.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#if defined(_WIN32)
#include <windows.h>
#define LOAD(path) LoadLibraryA(path)
#define IS_LOADED(path) (GetModuleHandleA(path) != NULL)
#define FIND(library, name) (void (*)(void)) GetProcAddress(library, name)
#define UNLOAD(library) FreeLibrary(library)
#define WHY_NOT_LOADED() "LoadLibrary() failed"
#else
#include <dlfcn.h>
#define LOAD(path) dlopen(path, RTLD_NOW | RTLD_LOCAL)
#define IS_LOADED(path) (dlopen(path, RTLD_NOW | RTLD_NOLOAD) != NULL)
#define FIND(library, name) dlsym(library, name)
#define UNLOAD(library) (dlclose(library) == 0)
#define WHY_NOT_LOADED() dlerror()
#endif

#define CALL(library, function) ((__typeof__(function) *)FIND(library, #function))

static const char *library_path;

typedef struct session {
    void *library;
    ag_cpu *cpu;
    ag_atlas *atlas;
    ag_sprite sprite;
} session;

static session load_and_add(void)
{
    session s = {.library = LOAD(library_path)};
    if (!s.library)
        fail_msg("%s", WHY_NOT_LOADED());
    assert_int_equal(CALL(s.library, ag_cpu_create)(NULL, &s.cpu), AG_OK);
    ag_atlas_desc desc = {.struct_size = sizeof desc,
                          .backend = CALL(s.library, ag_cpu_backend)(s.cpu),
                          .page_width = 64};
    assert_int_equal(CALL(s.library, ag_atlas_create)(&desc, &s.atlas), AG_OK);
    ag_sprite_desc dot = {.struct_size = sizeof dot, .width = 1, .height = 1, .pixels = "rgba"};
    assert_int_equal(CALL(s.library, ag_atlas_add)(s.atlas, &dot, &s.sprite, NULL), AG_OK);
    assert_int_equal(CALL(s.library, ag_atlas_flush)(s.atlas, NULL, NULL), AG_OK);
    return s;
}

static void destroy_and_unload(const session *s)
{
    assert_int_equal(CALL(s->library, ag_atlas_destroy)(s->atlas), AG_OK);
    assert_int_equal(CALL(s->library, ag_cpu_destroy)(s->cpu), AG_OK);
    assert_true(UNLOAD(s->library));
}

static ag_status look_up(const session *s, ag_sprite sprite)
{
    const ag_mapping *mapping = CALL(s->library, ag_atlas_mapping)(s->atlas);
    const ag_snapshot *snapshot = CALL(s->library, ag_read_begin)(mapping);
    ag_status status = CALL(s->library, ag_snapshot_lookup)(snapshot, sprite, &(ag_location){0});
    CALL(s->library, ag_read_end)(snapshot);
    return status;
}

typedef struct late_reader {
    pthread_barrier_t meeting;
    session session;
    ag_status status;
} late_reader;

static void *read_and_outlive_the_library(void *argument)
{
    late_reader *reader = argument;
    pthread_barrier_wait(&reader->meeting); /* it is loaded */
    reader->status = look_up(&reader->session, reader->session.sprite);
    pthread_barrier_wait(&reader->meeting); /* it may be unloaded */
    pthread_barrier_wait(&reader->meeting); /* it has been */
    return NULL;
}

/* Such a thread runs the library's destructor as it exits. */
static void thread_from_before_dlopen_reads_and_exits_after_dlclose(void **state)
{
    (void)state;
    assert_false(IS_LOADED(library_path));
    late_reader reader = {.status = AG_PENDING};
    pthread_barrier_init(&reader.meeting, NULL, 2);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, read_and_outlive_the_library, &reader), 0);
    reader.session = load_and_add();
    pthread_barrier_wait(&reader.meeting);
    pthread_barrier_wait(&reader.meeting);
    destroy_and_unload(&reader.session);
    pthread_barrier_wait(&reader.meeting);
    pthread_join(thread, NULL);
    pthread_barrier_destroy(&reader.meeting);
    assert_int_equal(reader.status, AG_OK);
}

static void library_loads_again_and_refuses_handles_from_before(void **state)
{
    (void)state;
    ag_sprite earlier = {0};
    for (int i = 0; i < 4; i++) {
        session s = load_and_add();
        assert_int_equal(look_up(&s, s.sprite), AG_OK);
        assert_int_equal(look_up(&s, earlier), AG_STALE_HANDLE);
        earlier = s.sprite;
        destroy_and_unload(&s);
    }
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        print_error("usage: %s LIBRARY\n", argv[0]);
        return 2;
    }
    library_path = argv[1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thread_from_before_dlopen_reads_and_exits_after_dlclose),
        cmocka_unit_test(library_loads_again_and_refuses_handles_from_before),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
