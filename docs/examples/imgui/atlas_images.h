// Draws an atlas's sprites in Dear ImGui, with its OpenGL 3 back end. This is the file to copy.
#ifndef ATLAS_IMAGES_H
#define ATLAS_IMAGES_H

#include <atlasgate/atlasgate.h>
#include <atlasgate/gl.h>
#include <imgui.h>

// Make one for each frame, and keep it until ImGui_ImplOpenGL3_RenderDrawData() has returned: the
// draw lists hold UVs, which are true only for as long as the snapshot is held.
class AtlasFrame
{
  public:
    AtlasFrame(ag_atlas *atlas, const ag_gl *gl) : atlas(atlas), gl(gl)
    {
        (void)ag_atlas_flush(atlas, nullptr, nullptr); // what it misses comes in a later frame
        held = ag_snapshot_acquire(ag_atlas_mapping(atlas));
    }
    ~AtlasFrame()
    {
        ag_snapshot_release(held);
        ag_atlas_tick(atlas);
    }
    AtlasFrame(const AtlasFrame &) = delete;
    AtlasFrame &operator=(const AtlasFrame &) = delete;

    // AG_OK, with the location; AG_NOT_FOUND if the key has to be added; else ask again next frame.
    ag_status find(const void *key, size_t keySize, ag_location *at) const
    {
        ag_sprite sprite;
        ag_status status = ag_atlas_find(atlas, key, keySize, &sprite);
        return status == AG_OK ? ag_snapshot_lookup(held, sprite, at) : status;
    }

    // Like ImGui::Image(). The sprite was added without AG_SPRITE_MAY_ROTATE.
    void image(const ag_location &at, ImVec2 size) const
    {
        uintptr_t texture = ag_gl_get_page(gl, at.page_index).texture;
        if (at.page_id) // NOLINTNEXTLINE(performance-no-int-to-ptr)
            ImGui::Image((ImTextureID)texture, size, {at.u0, at.v0}, {at.u1, at.v1});
        else
            ImGui::Dummy(size);
    }

    const ag_snapshot *snapshot() const
    {
        return held;
    }

  private:
    ag_atlas *atlas;
    const ag_gl *gl;
    const ag_snapshot *held;
};

#endif
