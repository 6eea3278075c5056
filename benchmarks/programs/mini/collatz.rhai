let steps = 0;
for start in 1..=30000 {
    let n = start;
    while n != 1 {
        let half = n / 2;
        if half * 2 == n { n = half; } else { n = 3 * n + 1; }
        steps += 1;
    }
}
print(steps);
