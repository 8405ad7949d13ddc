// The browser's user interface: a grid of thumbnails, and a panel about the atlas.
#ifndef BROWSER_H
#define BROWSER_H

#include "atlas_images.h"

#include <map>
#include <string>
#include <vector>

class Browser
{
  public:
    static constexpr uint32_t pageSide = 512;
    static constexpr uint64_t moveBudget = 16384; // slow enough to watch

    struct Model {
        std::vector<std::string> paths;
        std::map<std::string, std::string> problems; // by path
        ag_gl *gl;
        ag_atlas *atlas;
        uint32_t maxPages;
        ag_atlas_stats stats;
    };

    // Draws an image with ImGui::Image(), after centreInCell(); or returns false if it has none.
    struct Images {
        virtual bool draw(const std::string &path) = 0;
        virtual ~Images() = default;
    };
    static void centreInCell(ImVec2 size);

    void draw(const Model &model, Images &images, const AtlasFrame &frame);

    // Takes effect in the frame after the next. It starts again from the top after the last row.
    void scrollBy(float pixels)
    {
        pendingScroll += pixels;
    }

  private:
    void drawGrid(const Model &model, Images &images);
    void drawControls(ag_atlas *atlas);

    bool isCompacting = true, scrollsByItself = false;
    float pendingScroll = 0;
};

#endif
