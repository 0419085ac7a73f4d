#version 330
// One square for each sprite, just large enough to hold it.
uniform vec2 resolution;
in vec2 centre;
in float radius, blur, light;
out vec2 offset;
flat out float row, gain;

void main() {
    float reach = radius + blur;
    offset = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1) - 1.0;
    row = (blur / reach * 1025.0 - 0.5) / 1024.0;
    gain = light / (3.14159265 * reach * reach);
    gl_Position = vec4(2.0 * (centre + offset * reach) / resolution - 1.0, 0.0, 1.0);
}
