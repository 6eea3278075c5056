local function add(a, b) return {a[1] + b[1], a[2] + b[2], a[3] + b[3]} end
local place = {0, 0, 0}
for n = 0, 399999 do place = add(place, {n, 1, 2 * n}) end
print(place[1] + place[2] + place[3])
