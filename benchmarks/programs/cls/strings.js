let total = 0;
for (let round = 0; round < 200; round++) {
    const words = [];
    for (let i = 0; i < 1000; i++) words.push(`item-${i}`.toUpperCase() + ";");
    const text = words.join("");
    if (text.includes("ITEM-999;")) total += text.length;
}
console.log(total);
