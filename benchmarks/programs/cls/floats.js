let [x, speed, path] = [1, 0, 0];
for (let i = 0; i < 1500000; i++) {
    speed -= x * 0.001;
    x += speed * 0.001;
    path += Math.sqrt(x * x + speed * speed);
}
console.log(Math.floor(path));
