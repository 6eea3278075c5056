fn below(bound) {
    let count = 0;
    for item in this {
        if item < bound { count += item; }
    }
    count
}
let primes = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71];
let total = 0;
for n in 0..150000 { total += primes.below(n / 2000); }
print(total);
