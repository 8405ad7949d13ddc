#version 450
// One instance for each quad, with the sets that SDL_CreateGPUShader() asks of SPIR-V.

const uint VISIBLE = 1u, ROTATED = 8u;

struct row {
    uvec2 sprite;
    uint page_index;
    uint flags;
    vec4 uv;
};
layout(std430, set = 0, binding = 0) readonly buffer table { row rows[]; };
// The page that is bound, or all ones for an array.
layout(set = 1, binding = 0) uniform constants { uint bound_page; };

layout(location = 0) in uvec2 handle;
layout(location = 1) in vec4 corners;
layout(location = 0) out vec3 place;

void main()
{
    row found = rows[min(handle.x & 0xffffffu, uint(rows.length()) - 1u)];
    bool shown = found.sprite == handle && (found.flags & VISIBLE) != 0u &&
                 (bound_page == ~0u || bound_page == found.page_index);

    vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    vec2 along = (found.flags & ROTATED) != 0u ? vec2(1.0 - corner.y, corner.x) : corner;
    place = vec3(mix(found.uv.xy, found.uv.zw, along), found.page_index);
    // A scene's y points down, and SDL's up.
    vec2 position = mix(corners.xy, corners.zw, corner) * vec2(1.0, -1.0);
    gl_Position = vec4(shown ? position : vec2(-2.0), 0.0, 1.0);
}
