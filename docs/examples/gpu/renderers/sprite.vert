#version 320 es
// One instance for each quad. It holds a sprite's handle, and the table says where that is now.

const uint VISIBLE = 1u, ROTATED = 8u;

struct row {
    uvec2 sprite;
    uint page_index;
    uint flags;
    vec4 uv;
};
layout(std430, binding = 0) readonly buffer table { row rows[]; };

// The page that is bound, or all ones for an array.
#ifdef VULKAN
layout(push_constant) uniform constants { uint bound_page; };
#define gl_VertexID gl_VertexIndex
#else
layout(location = 0) uniform uint bound_page;
#endif

layout(location = 0) in uvec2 handle;
layout(location = 1) in vec4 corners;
layout(location = 0) out vec3 place;

void main()
{
    uint slot = handle.x & 0xffffffu;
    row found = rows[min(slot, uint(rows.length()) - 1u)];
    // An empty row is all zeros, and so is the handle of no sprite: the flag tells them apart.
    bool shown = found.sprite == handle && (found.flags & VISIBLE) != 0u &&
                 (bound_page == ~0u || bound_page == found.page_index);

    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    bool rotated = (found.flags & ROTATED) != 0u;
    vec2 along = rotated ? vec2(1.0 - corner.y, corner.x) : corner;
    place = vec3(mix(found.uv.xy, found.uv.zw, along), found.page_index);
    gl_Position = vec4(shown ? mix(corners.xy, corners.zw, corner) : vec2(-2.0), 0.0, 1.0);
}
