const keys = [];
for (let i = 0; i < 500; i++) keys.push(`key${i}`);
const tallies = {};
for (let i = 0; i < 1000000; i++) {
    const key = keys[(i * 7) % 500];
    if (!(key in tallies)) tallies[key] = { count: 0, sum: 0 };
    const tally = tallies[key];
    tally.count += 1;
    tally.sum += i;
}
console.log(tallies.key7.count + tallies.key7.sum);
