#version 330
// Cells of four greens. It works in floats, as a GPU would, so a corner that falls exactly between
// two pixels may take either.
uniform sampler2D picture;
uniform vec2 resolution;
in vec2 uv;
out vec4 result;

const vec3 greens[4] = vec3[4](vec3(15, 56, 15) / 255.0, vec3(48, 98, 48) / 255.0,
                               vec3(139, 172, 15) / 255.0, vec3(155, 188, 15) / 255.0);

void main()
{
    vec2 cells = vec2(160.0, 144.0) * resolution.x / 800.0;
    vec3 c = texelFetch(picture, ivec2(floor(uv * cells) * resolution / cells), 0).rgb;
    result = vec4(greens[min(int(dot(c, vec3(4.0 / 3.0))), 3)], 1.0);
}
