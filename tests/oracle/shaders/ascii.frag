#version 330
// Cells of 8x8 pixels, each stamped with a glyph from `mask`, which holds ten in a row.
uniform sampler2D picture, mask;
out vec4 result;

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 c = texelFetch(picture, pixel & ~7, 0).rgb;
    int glyph = min(int(10.0 * dot(c, vec3(0.2126, 0.7152, 0.0722))), 9);
    float ink = texelFetch(mask, (pixel & 7) + ivec2(8 * glyph, 0), 0).r;
    result = vec4(ink > 0.1 ? c : vec3(0.0), 1.0);
}
