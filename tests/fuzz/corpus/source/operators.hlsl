#pragma parameter GAIN "Gain" 1 0 2 0.1
struct In { float4 at : SV_Position; float2 uv : TEXCOORD0; };
static int calls = 0; // = 3
bool count() { return ++calls > 1; }
float4 main(In i) : SV_Target
{
    int n = 3; n *= 1.5;
    float2x2 m = float2x2(1, 2, 3, 4) * 2;
    bool b = i.uv.x > 0.5 && count() || any(m == m);
    return lit(fmod(i.uv.x, 0.3), ldexp(1.0, n), 2) * sign(-1.0) + mad(n, 2, (uint)-1.5) % 7.0 + b;
}
