// Tables indexed by pixel, and a search for the nearest colour.
#version 330
uniform sampler2D picture;
uniform vec2 resolution;
in vec2 uv;
out vec4 result;

const int ORDER[16] = int[](0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5);
const vec3 INKS[8] = vec3[](vec3(0.05, 0.04, 0.1), vec3(0.3, 0.15, 0.35), vec3(0.75, 0.25, 0.2),
                            vec3(0.95, 0.65, 0.3), vec3(0.98, 0.95, 0.8), vec3(0.35, 0.65, 0.3),
                            vec3(0.2, 0.4, 0.7), vec3(0.55, 0.75, 0.9));

void main()
{
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 wanted = texelFetch(picture, pixel, 0).rgb +
                  (float(ORDER[4 * (pixel.y & 3) + (pixel.x & 3)]) - 7.5) / 61.0;
    int nearest = 0;
    float least = 9.0;
    for (int i = 0; i < 8; i++) {
        vec3 miss = wanted - INKS[i];
        if (dot(miss, miss) < least) {
            least = dot(miss, miss);
            nearest = i;
        }
    }
    result = vec4(INKS[nearest], 1.0);
}
