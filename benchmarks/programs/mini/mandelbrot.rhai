fn rounds(a, b) {
    let x = 0.0;
    let y = 0.0;
    for count in 0..100 {
        if x * x + y * y > 4.0 { return count; }
        let next = x * x - y * y + a;
        y = 2.0 * x * y + b;
        x = next;
    }
    100
}
let total = 0;
for row in 0..250 {
    for column in 0..250 {
        total += rounds(column / 101.0 - 2.0, row / 101.0 - 1.25);
    }
}
print(total);
