// One instance for each quad. It holds a sprite's handle, and the table says where that is now.
// The table is a texture with two texels for each sprite, seen once as integers and once as floats.

Texture2D<uint4> table_words : register(t0);
Texture2D<float4> table_floats : register(t1);
// The page that is bound, or all ones for an array.
cbuffer constants : register(b0) { uint bound_page; };

void vertex(uint2 handle : HANDLE, float4 corners : CORNERS, uint id : SV_VertexID,
            out float4 position : SV_Position, out float3 place : PLACE)
{
    // Past the table's end a load gives zeros, as an empty row has.
    int slot = handle.x & 0xffffff;
    uint4 row = table_words.Load(int3(0, slot, 0));
    float4 uv = table_floats.Load(int3(1, slot, 0));
    uint visible = row.w & 1, rotated = (row.w & 8) / 8;
    bool shown = row.x == handle.x && row.y == handle.y && visible != 0 &&
                 (bound_page == 0xffffffff || bound_page == row.z);

    float2 corner = float2(id & 1, id / 2);
    float2 along = lerp(corner, float2(1 - corner.y, corner.x), (float)rotated);
    float2 at = lerp(corners.xy, corners.zw, corner) * (float)shown;
    place = float3(lerp(uv.xy, uv.zw, along), row.z);
    position = float4(at.x, -at.y, 0, 1);
}

SamplerState smooth : register(s0);
#ifdef ARRAY
Texture2DArray pages : register(t2);
#define PLACE_ON_PAGES place
#else
Texture2D pages : register(t2);
#define PLACE_ON_PAGES place.xy
#endif

float4 pixel(float4 position : SV_Position, float3 place : PLACE) : SV_Target
{
    return pages.Sample(smooth, PLACE_ON_PAGES);
}
