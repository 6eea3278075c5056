const remainder = (a, b) => a - Math.floor(a / b) * b;
const gcd = (a, b) => (b === 0 ? a : gcd(b, remainder(a, b)));
let total = 0;
for (let a = 1; a <= 400; a++) {
    for (let b = 1; b <= 400; b++) total += gcd(a, b);
}
console.log(total);
