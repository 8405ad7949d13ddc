// An image browser in Dear ImGui. Four threads load the thumbnails that come into view, and the
// atlas evicts and compacts to stay under its cap.
//
//     image_browser FOLDER [PAGES]
#include "app.h"
#include "thumbnails.h"

#include <cstdio>
#include <cstdlib>

int main(int argc, char **argv)
try {
    char *end = nullptr;
    long pages = argc > 2 ? strtol(argv[2], &end, 10) : 6;
    if (argc < 2 || argc > 3 || (end && *end) || pages < 1 || pages > 64) {
        fputs("usage: image_browser FOLDER [PAGES]\n"
              "Shows the PNG files under FOLDER. PAGES is the cap, from 1 to 64 (default: 6).\n",
              stderr);
        return 2;
    }
    std::vector<std::string> paths = listImages(argv[1]);
    if (paths.empty()) {
        fputs("found no PNG file to show\n", stderr);
        return 1;
    }
    App app(std::move(paths), static_cast<uint32_t>(pages));
    while (app.handleEvents()) {
        AtlasFrame frame(app.model().atlas, app.model().gl);
        app.render(frame);
        app.present();
    }
    return 0;
} catch (const std::exception &problem) {
    fprintf(stderr, "%s\n", problem.what());
    return 1;
}
