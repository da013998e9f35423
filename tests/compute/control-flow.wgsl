// Every kind of control flow, with side effects that show the order of evaluation.
@group(0) @binding(0) var<storage, read> words: array<u32>;
@group(0) @binding(1) var<storage, read_write> results: array<array<u32, 8>, 64>;

var<private> trail: u32;

fn note(value: u32) -> bool {
    trail = trail * 31u + value;
    return (trail & 2u) == 0u;
}

fn classify(x: u32) -> u32 {
    if x < 3u {
        return 10u;
    } else if x < 6u {
        note(1u);
    } else if x == 7u {
        return 20u;
    } else {
        note(2u);
    }
    switch x {
        case 3u, 4u: { return 30u; }
        case 8u, default: { note(3u); }
        case 9u: {
            if note(4u) { break; }
            return 40u;
        }
    }
    return 50u;
}

fn search(x: u32) -> u32 {
    var total: u32;
    for (var row = 0u; row < 5u; row++) {
        // Reset on every trip.
        var seen = 0u;
        var column = row;
        while column < 7u {
            column += 1u;
            seen += column;
            switch (x >> column) & 3u {
                case 0u: { continue; }
                case 1u: { break; }
                default: { total += seen; }
            }
            if total > 150u { return total; }
            if ((x >> row) & 7u) == column { break; }
        }
    }
    return total + 1000u;
}

fn collatz(start: u32) -> u32 {
    var n = start % 50u + 1u;
    var steps = 0u;
    loop {
        let even = n % 2u == 0u;
        if even {
            n /= 2u;
            continue;
        }
        n = 3u * n + 1u;
        continuing {
            steps += select(100u, 1u, even);
            break if n == 1u || steps > 2000u;
        }
    }
    return steps;
}

fn first_multiple(x: u32) -> u32 {
    var n = x % 100u;
    loop {
        if n % 7u == 0u { return n; }
        n++;
    }
}

fn bump(counter: ptr<function, u32>) -> u32 {
    *counter += 1u;
    return *counter;
}

@compute @workgroup_size(32)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let x = words[id.x];
    let out = &results[id.x];
    out[0] = classify(x % 11u);
    out[1] = search(x);
    out[2] = collatz(x);
    out[3] = first_multiple(x);
    out[4] = u32((note(x) && note(5u)) || (!note(6u) && x > 99u));
    var counter = x % 4u;
    let before = counter;
    out[5] = counter + bump(&counter) * 10u + counter * 100u + before * 1000u;
    var a = 1u;
    var b = x;
    for (var trip = 0; trip < 3; trip += 1) {
        let held = a;
        a = b;
        b = held;
        {
            let a = 7u;
            b += a;
        }
    }
    out[6] = a ^ (b << 8u);
    _ = note(9u);
    out[7] = trail;
}
