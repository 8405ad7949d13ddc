/* Usage: conformance DEVICE [PATTERN] */
#include "game.h"

#if defined(__GLIBC__)
#include <dlfcn.h>
#include <link.h>
#endif

const test_device *tested;
device_options setup;
static const char *pattern;

static size_t run(const char *topic, const char *except)
{
    return run_matching_tests(topic, pattern, except).failed;
}

/* Once a driver is unloaded, what its globals pointed to would look like a leak. */
static void keep_drivers_loaded(void)
{
#if defined(__GLIBC__)
    struct link_map *library;
    EXPECT(dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &library) == 0);
    for (; library; library = library->l_next)
        (void)dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
#endif
}

static size_t run_each_setup(void)
{
    static const struct {
        const char *title;
        device_options options;
    } setups[] = {
        {"copies within a page", {.copy_mode = AG_COPY_WITHIN_PAGE}},
        {"copies between pages", {.copy_mode = AG_COPY_BETWEEN_PAGES}},
        {"copies through scratch", {.copy_mode = AG_COPY_THROUGH_SCRATCH}},
        {"one array", {.layered = true}},
    };
    size_t failed = 0;
    for (size_t i = 0; i < COUNT_OF(setups); i++) {
        setup = setups[i].options;
        /* The seam allows no scratch page for a concurrent back end. */
        /* SDL_GPU never copies within a page, so its first setup is that one already. */
        bool has_no_scratch_setup = tested == &cpu_device || tested == find_device("sdl_gpu");
        if ((setup.layered && !tested->is_gpu) ||
            (setup.copy_mode == AG_COPY_THROUGH_SCRATCH && has_no_scratch_setup))
            continue;
        printf("-- %s\n", setups[i].title);
        failed += run("conformance", tested->drop ? NULL : "*dropped_command_buffer*");
        failed += run("sprites", NULL);
    }
    return failed;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) {
        fputs("usage: conformance DEVICE [PATTERN], with a device of docs/backends.md\n", stderr);
        return 2;
    }
    tested = find_device(argv[1]);
    if (!tested)
        return without_driver("this device was not built: see docs/backends.md for its packages");
    const char *device = tested->start(true);
    if (!device)
        return without_driver(
            tested == find_device("sdl_gpu")  ? "SDL 3 on Vulkan, with its validation layer"
            : tested == find_device("d3d11")  ? "Direct3D 11; under wine, a display and OpenGL"
            : tested == find_device("vulkan") ? "Vulkan 1.2 with its validation layer"
                                              : "that version of OpenGL, through EGL");
    printf("%s on %s\n", tested->name, device);
    pattern = argc == 3 ? argv[2] : "*";

    size_t failed = run_each_setup() + run("formats", tested->is_gpu ? NULL : "srgb*");
    if (tested->is_gpu)
        failed += run("helpers", NULL) +
                  run(strncmp(tested->name, "gl", 2) == 0 ? "gl" : tested->name, NULL);
    keep_drivers_loaded();
    tested->stop();
    return failed || tested->take_complaints() ? EXIT_FAILURE : EXIT_SUCCESS;
}
