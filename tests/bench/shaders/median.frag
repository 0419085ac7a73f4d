// A local array, sorted through a function with inout parameters.
#version 330
uniform sampler2D picture;
uniform vec2 resolution;
in vec2 uv;
out vec4 result;

void order(inout vec3 low, inout vec3 high)
{
    vec3 least = min(low, high);
    high = max(low, high);
    low = least;
}

void main()
{
    vec3 near[9];
    ivec2 last = textureSize(picture, 0) - 1;
    for (int i = 0; i < 9; i++) {
        ivec2 at = ivec2(gl_FragCoord.xy) + ivec2(i % 3, i / 3) - 1;
        near[i] = texelFetch(picture, clamp(at, ivec2(0), last), 0).rgb;
    }
    for (int i = 0; i < 5; i++)
        for (int k = i + 1; k < 9; k++)
            order(near[i], near[k]);
    result = vec4(near[4], 1.0);
}
