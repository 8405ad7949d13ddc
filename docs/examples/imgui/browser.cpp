#include "browser.h"

#include "thumbnails.h"

#include <cinttypes>
#include <cmath>

constexpr float cellSide = thumbnailSide + 4, panelWidth = 424, gap = 8;

void Browser::centreInCell(ImVec2 size)
{
    ImVec2 corner = ImGui::GetCursorPos();
    ImGui::SetCursorPos({corner.x + std::floor((cellSide - size.x) / 2),
                         corner.y + std::floor((cellSide - size.y) / 2)});
}

static void drawCell(const Browser::Model &model, Browser::Images &images, const std::string &path)
{
    ImVec2 from = ImGui::GetCursorScreenPos(), to = {from.x + cellSide, from.y + cellSide};
    auto problem = model.problems.find(path);
    bool isBad = problem != model.problems.end();
    if (isBad || !images.draw(path))
        ImGui::GetWindowDrawList()->AddRectFilled(
            {from.x + gap, from.y + gap}, {to.x - gap, to.y - gap},
            isBad ? IM_COL32(225, 90, 80, 255) : IM_COL32(0, 0, 0, 20), gap);
    if (ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect(from, to))
        ImGui::SetTooltip("%s%s%s", path.c_str(), isBad ? "\n" : "",
                          isBad ? problem->second.c_str() : "");
}

void Browser::drawGrid(const Model &model, Images &images)
{
    size_t columns = size_t(std::fmax(1, ImGui::GetContentRegionAvail().x / cellSide));
    ImGuiListClipper clipper;
    clipper.Begin(int((model.paths.size() + columns - 1) / columns), cellSide);
    while (clipper.Step())
        for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; row++)
            for (size_t at = row * columns, column = 0; column < columns && at < model.paths.size();
                 at++, column++) {
                ImGui::SetCursorPos({float(column) * cellSide, float(row) * cellSide});
                drawCell(model, images, model.paths[at]);
            }

    if (scrollsByItself)
        scrollBy(std::ceil(600 * ImGui::GetIO().DeltaTime));
    if (pendingScroll != 0)
        ImGui::SetScrollY(
            ImGui::GetScrollY() < ImGui::GetScrollMaxY() ? ImGui::GetScrollY() + pendingScroll : 0);
    pendingScroll = 0;
}

static void drawStatistics(const Browser::Model &model)
{
    const ag_atlas_stats &stats = model.stats;
    ImGui::Text("%zu files, %zu of them found unreadable", model.paths.size(),
                model.problems.size());
    ImGui::Text("%u sprites on %u of %u pages, %.0f MiB, %.0f%% full", stats.sprites, stats.pages,
                model.maxPages, double(stats.total_area) * 4 / (1 << 20),
                100 * double(stats.live_area) / std::fmax(1, double(stats.total_area)));
    ImGui::Text("%" PRIu64 " added, %" PRIu64 " evicted, %" PRIu64 " moved, %" PRIu64 " late",
                stats.sprites_added, stats.sprites_evicted, stats.sprites_moved,
                stats.sprites_late);
}

void Browser::drawControls(ag_atlas *atlas)
{
    if (ImGui::Checkbox("Compaction", &isCompacting))
        ag_atlas_set_move_budget(atlas, isCompacting ? moveBudget : 0);
    ImGui::SameLine();
    ImGui::Checkbox("Scroll", &scrollsByItself);
    ImGui::SameLine();
    if (ImGui::Button("Trim"))
        (void)ag_atlas_trim(atlas, nullptr);
}

// A page's texture still has the texels of sprites that have gone, so this draws sprite by sprite.
static void drawPages(const Browser::Model &model, const AtlasFrame &frame)
{
    uint32_t columns = uint32_t(std::ceil(std::sqrt(model.maxPages / 1.5)));
    float step = std::floor((ImGui::GetContentRegionAvail().x + gap) / float(columns));
    float side = step - gap, scale = side / Browser::pageSide;
    ImVec2 origin = ImGui::GetCursorScreenPos();
    auto cornerOf = [&](uint32_t page) {
        uint32_t column = page % columns, row = page / columns;
        return ImVec2(origin.x + float(column) * step, origin.y + float(row) * step);
    };
    for (uint32_t page = 0; page < model.maxPages; page++) {
        ImVec2 from = cornerOf(page), to = {from.x + side, from.y + side};
        if (ag_gl_get_page(model.gl, page).id)
            ImGui::GetWindowDrawList()->AddRectFilled(from, to, IM_COL32_WHITE);
        ImGui::GetWindowDrawList()->AddRect(from, to, IM_COL32(0, 0, 0, 50));
    }
    ag_sprite_info sprites[256];
    uint32_t cursor = 0;
    while (size_t count = ag_snapshot_changes(frame.snapshot(), 0, &cursor, sprites, 256))
        for (const ag_sprite_info *sprite = sprites; sprite < sprites + count; sprite++) {
            const ag_rect &rect = sprite->location.rect;
            ImVec2 corner = cornerOf(sprite->location.page_index);
            ImGui::SetCursorScreenPos(
                {corner.x + float(rect.x) * scale, corner.y + float(rect.y) * scale});
            frame.image(sprite->location, {float(rect.width) * scale, float(rect.height) * scale});
        }
}

static void beginPane(const char *name, float x, float width)
{
    ImGui::SetNextWindowPos({x, 0});
    ImGui::SetNextWindowSize({width, ImGui::GetIO().DisplaySize.y});
    ImGui::Begin(name, nullptr,
                 ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
}

void Browser::draw(const Model &model, Images &images, const AtlasFrame &frame)
{
    float gridWidth = std::fmax(cellSide, ImGui::GetIO().DisplaySize.x - panelWidth);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    beginPane("Images", 0, gridWidth);
    ImGui::PopStyleVar();
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0}); // or the last row changes the height
    drawGrid(model, images);
    ImGui::PopStyleVar();
    ImGui::End();

    ImGui::PushStyleColor(ImGuiCol_WindowBg, IM_COL32(222, 226, 234, 255));
    beginPane("Atlas", gridWidth, panelWidth);
    ImGui::PopStyleColor();
    drawStatistics(model);
    drawControls(model.atlas);
    ImGui::Separator();
    drawPages(model, frame);
    ImGui::End();
}
