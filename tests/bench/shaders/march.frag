// Ray marching: a long loop that each pixel leaves in its own time.
#version 330
uniform sampler2D picture;
uniform vec2 resolution;
in vec2 uv;
out vec4 result;

uniform float time;

float scene(vec3 p)
{
    vec3 cell = vec3(mod(p.x, 3.0) - 1.5, p.y - 0.2 * sin(p.z + time), mod(p.z, 3.0) - 1.5);
    float ring = length(vec2(length(cell.xy) - 0.6, cell.z)) - 0.2, ground = p.y + 0.7;
    float blend = clamp(0.5 + (ground - ring) / 0.6, 0.0, 1.0);
    return mix(ground, ring, blend) - 0.3 * blend * (1.0 - blend);
}

vec3 normal_at(vec3 p)
{
    vec2 e = vec2(0.01, 0.0);
    return normalize(vec3(scene(p + e.xyy), scene(p + e.yxy), scene(p + e.yyx)) - scene(p));
}

void main()
{
    vec3 eye = vec3(0.3, 1.2, 0.0), sky = texture(picture, uv).rgb;
    vec3 ray = normalize(vec3((uv - vec2(0.5, 0.35)) * resolution / resolution.y * vec2(1, -1), 1));
    float travelled = 0.0;
    for (int i = 0; i < 64; i++) {
        float gap = scene(eye + travelled * ray);
        if (gap < 0.002 || travelled > 20.0)
            break;
        travelled += gap;
    }
    result = vec4(sky, 1.0);
    if (travelled > 20.0)
        return;
    vec3 normal = normal_at(eye + travelled * ray), sun = normalize(vec3(1.0, 2.0, -1.0));
    vec3 lit = vec3(0.9, 0.6, 0.4) * (0.2 + 0.8 * max(dot(normal, sun), 0.0)) +
               pow(max(dot(reflect(ray, normal), sun), 0.0), 24.0);
    result.rgb = mix(lit, sky, smoothstep(5.0, 20.0, travelled));
}
