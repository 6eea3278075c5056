function rounds(a, b) {
    let x = 0, y = 0;
    for (let count = 0; count < 100; count++) {
        if (x * x + y * y > 4) return count;
        const next = x * x - y * y + a;
        y = 2 * x * y + b;
        x = next;
    }
    return 100;
}
let total = 0;
for (let row = 0; row < 250; row++) {
    for (let column = 0; column < 250; column++) total += rounds(column / 101 - 2, row / 101 - 1.25);
}
console.log(total);
