#version 450

layout(location = 0) in vec3 place;
layout(location = 0) out vec4 colour;

#ifdef ARRAY
layout(set = 2, binding = 0) uniform sampler2DArray pages;
void main() { colour = texture(pages, place); }
#else
layout(set = 2, binding = 0) uniform sampler2D page;
void main() { colour = texture(page, place.xy); }
#endif
