#version 320 es
precision highp float;

layout(location = 0) in vec3 place;
layout(location = 0) out vec4 colour;

#ifdef ARRAY
layout(binding = 1) uniform highp sampler2DArray pages;
void main() { colour = texture(pages, place); }
#else
layout(binding = 1) uniform highp sampler2D page;
void main() { colour = texture(page, place.xy); }
#endif
