/* Usage: conformance cpu|mock|vulkan|gl|gles [PATTERN] */
#include "suite.h"

#include <dlfcn.h>
#include <link.h>

/* Once a driver is unloaded, what its globals pointed to would look like a leak. */
static void keep_drivers_loaded(void)
{
    struct link_map *library;
    EXPECT(dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &library) == 0);
    for (; library; library = library->l_next)
        (void)dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static int run_each_setup(const host *on)
{
    static const struct {
        const char *title;
        host_options options;
    } setups[] = {
        {"copies within a page", {.copy_mode = AG_COPY_WITHIN_PAGE}},
        {"copies between pages", {.copy_mode = AG_COPY_BETWEEN_PAGES}},
        {"copies through scratch", {.copy_mode = AG_COPY_THROUGH_SCRATCH}},
        {"one array", {.layered = true}},
    };
    int failed = 0;
    for (size_t i = 0; i < sizeof setups / sizeof *setups; i++) {
        host_options options = setups[i].options;
        /* The seam allows no scratch page for a concurrent back end. */
        if ((options.layered && !on->is_gpu) ||
            (options.copy_mode == AG_COPY_THROUGH_SCRATCH && on == &cpu_host))
            continue;
        failed += run_conformance_tests(on, setups[i].title, options);
    }
    return failed;
}

int main(int argc, char **argv)
{
    if (argc < 2 || argc > 3) {
        fputs("usage: conformance cpu|mock|vulkan|gl|gles [PATTERN]\n", stderr);
        return 2;
    }
    const host *on = find_host(argv[1]);
    if (!on)
        return without_driver("this host was not built: see docs/backends.md for its packages");
    const char *device = on->start(true);
    if (!device)
        return without_driver(on == find_host("vulkan") ? "Vulkan 1.2 with its validation layer"
                                                        : "OpenGL 4.3 or ES 3.2 through EGL");
    printf("%s on %s\n", on->name, device);
    if (argc == 3)
        cmocka_set_test_filter(argv[2]);

    int failed = run_each_setup(on) + run_format_tests(on);
    if (on->is_gpu)
        failed += run_helper_tests(on) + on->run_own_tests();
    keep_drivers_loaded();
    on->stop();
    return failed || on->take_complaints() ? EXIT_FAILURE : EXIT_SUCCESS;
}
