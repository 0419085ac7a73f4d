// Nine neighbours, held in a matrix.
#version 330
uniform sampler2D picture;
uniform vec2 resolution;
in vec2 uv;
out vec4 result;

void main()
{
    mat3 luma;
    for (int x = 0; x < 3; x++)
        for (int y = 0; y < 3; y++)
            luma[x][y] = dot(texture(picture, uv + vec2(x - 1, y - 1) / resolution).rgb,
                             vec3(0.3, 0.59, 0.11));
    vec3 smoothed = vec3(1.0, 2.0, 1.0), across = smoothed * luma, down = luma * smoothed;
    float edge = length(vec2(across.z - across.x, down.z - down.x));
    result = vec4(texture(picture, uv).rgb * (1.0 - smoothstep(0.1, 0.6, edge)), 1.0);
}
