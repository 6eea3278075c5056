let [state, total] = [1, 0];
for (let i = 0; i < 4000000; i++) {
    state = (state * 1103 + 12345) % 1000003;
    total += state ^ i;
}
console.log(total);
