// Integers that wrap, their bits, and the divisions that WGSL defines and hardware does not.
fn hash(seed: u32) -> u32 {
    let state = seed * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

fn digest(word: u32) -> f32 {
    return f32(hash(word) >> 20u) / 4096.0;
}

@fragment fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let cell = vec2i(position.xy) - 3;
    let noise = hash(u32(position.x) + (u32(position.y) << 8u));
    let wide = bitcast<i32>(noise);
    let quotients = wide / cell.x + wide % cell.y + cell.x / 4 + cell.y % 2 + i32(noise / u32(abs(cell.y)));
    let shifts = (wide >> noise) + (cell.x << 3u) + i32(noise % 1000u) + i32(noise << u32(cell.y + 31));
    let chosen = select(min(wide, 7), -max(cell.x, wide), bool(cell.y)) + clamp(cell.x, -1, 2) * sign(wide);
    let flags = ((noise & 0xff00ff00u) | ~u32(chosen)) - u32(noise < 3000000000u) + u32(wide >= cell.x);
    return vec4f(digest(u32(quotients)), digest(u32(shifts)), digest(flags), round(position.x) + f32(cell.y));
}
