function counter(step) {
    let count = 0;
    return () => (count += step);
}
const twice = (f) => () => f() + f();

let total = 0;
for (let i = 0; i < 100000; i++) {
    const next = twice(counter(i));
    for (let j = 0; j < 5; j++) total += next();
}
console.log(total);
