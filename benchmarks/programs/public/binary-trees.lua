local function grow(depth)
  if depth == 0 then return { false, false } end
  return { grow(depth - 1), grow(depth - 1) }
end

local function count(tree)
  if not tree[1] then return 1 end
  return 1 + count(tree[1]) + count(tree[2])
end

local old, total = grow(14), 0
for depth = 4, 14, 2 do
  for _ = 1, 2 ^ (18 - depth) do total = total + count(grow(depth)) end
end
print(total + count(old))
