let steps = 0;
for (let start = 1; start <= 30000; start++) {
    for (let n = start; n !== 1; steps++) {
        const half = Math.floor(n / 2);
        n = half * 2 === n ? half : 3 * n + 1;
    }
}
console.log(steps);
