#version 320 es
// One instance for each quad. It holds a sprite's handle, and the table says where that is now.

const uint VISIBLE = 1u, ROTATED = 8u;

struct row {
    uvec2 sprite;
    uint page_index;
    uint flags;
    vec4 uv;
};

#ifdef VULKAN
#define gl_VertexID gl_VertexIndex
layout(push_constant) uniform constants { uint bound_page; }; // or all ones for an array
layout(std430, binding = 0) readonly buffer table { row rows[]; };
layout(location = 0) out vec3 place;

row read_row(uint slot) { return rows[min(slot, uint(rows.length()) - 1u)]; }
#else
uniform uint bound_page;
// A vertex shader may have no storage buffers, so the table is an RGBA32UI texture of an even
// width, with two texels for each row.
uniform highp usampler2D table;
out vec3 place;

row read_row(uint slot)
{
    ivec2 size = textureSize(table, 0);
    int texel = min(2 * int(slot), size.x * size.y - 2);
    ivec2 at = ivec2(texel % size.x, texel / size.x);
    uvec4 head = texelFetch(table, at, 0), uv = texelFetch(table, at + ivec2(1, 0), 0);
    return row(head.xy, head.z, head.w, uintBitsToFloat(uv));
}
#endif

layout(location = 0) in uvec2 handle;
layout(location = 1) in vec4 corners;

void main()
{
    row found = read_row(handle.x & 0xffffffu);
    // An empty row is all zeros, and so is the handle of no sprite: the flag tells them apart.
    bool shown = found.sprite == handle && (found.flags & VISIBLE) != 0u &&
                 (bound_page == ~0u || bound_page == found.page_index);

    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    bool rotated = (found.flags & ROTATED) != 0u;
    vec2 along = rotated ? vec2(1.0 - corner.y, corner.x) : corner;
    place = vec3(mix(found.uv.xy, found.uv.zw, along), found.page_index);
    gl_Position = vec4(shown ? mix(corners.xy, corners.zw, corner) : vec2(-2.0), 0.0, 1.0);
}
