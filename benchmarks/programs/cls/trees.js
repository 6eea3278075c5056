function grow(depth) {
    if (depth === 0) return { left: null, right: null };
    return { left: grow(depth - 1), right: grow(depth - 1) };
}
function size(tree) {
    if (tree.left === null) return 1;
    return 1 + size(tree.left) + size(tree.right);
}
let total = 0;
for (let round = 0; round < 16; round++) total += size(grow(14));
console.log(total);
