#version 320 es
precision highp float;

#ifdef VULKAN
#define BOUND layout(binding = 1)
layout(location = 0) in vec3 place;
#else
#define BOUND
in vec3 place;
#endif
layout(location = 0) out vec4 colour;

#ifdef ARRAY
BOUND uniform highp sampler2DArray pages;
void main() { colour = texture(pages, place); }
#else
BOUND uniform highp sampler2D pages;
void main() { colour = texture(pages, place.xy); }
#endif
