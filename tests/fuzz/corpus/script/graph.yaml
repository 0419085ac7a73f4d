type: halo
format: float
uniforms:
  amount: &half 0.5
  radius: {default: 3, min: 0, max: 200, help: Reach}
filters:
  bright: {type: threshold, size: 50%, uniforms: {level: *half}}
  spread: {type: blur, wrap: mirror, sampling: nearest, uniforms: {sigma: $radius / 2 + t}}
  sum:
    type: blend
    input: input
    uniforms: {with: spread, mode: add, opacity: $amount}
chain: [bright, spread, sum, "pixelate=2"]
