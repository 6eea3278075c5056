function countPrimes(limit) {
    const isPrime = [];
    for (let i = 0; i < limit; i++) isPrime.push(true);
    let count = 0;
    for (let i = 2; i < limit; i++) {
        if (isPrime[i]) {
            count++;
            for (let j = i * i; j < limit; j += i) isPrime[j] = false;
        }
    }
    return count;
}
let total = 0;
for (let round = 0; round < 20; round++) total += countPrimes(60000);
console.log(total);
