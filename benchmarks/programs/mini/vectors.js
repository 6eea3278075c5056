const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
let place = [0, 0, 0];
for (let n = 0; n < 400000; n++) place = add(place, [n, 1, 2 * n]);
console.log(place[0] + place[1] + place[2]);
