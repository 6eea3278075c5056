fn remainder(a, b) { a - a / b * b }
fn gcd(a, b) {
    if b == 0 { return a; }
    gcd(b, remainder(a, b))
}
let total = 0;
for a in 1..=400 {
    for b in 1..=400 { total += gcd(a, b); }
}
print(total);
