function below(items, bound) {
    let count = 0;
    for (let i = 0; i < items.length; i++) {
        if (items[i] < bound) count += items[i];
    }
    return count;
}
const primes = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71];
let total = 0;
for (let n = 0; n < 150000; n++) total += below(primes, Math.floor(n / 2000));
console.log(total);
