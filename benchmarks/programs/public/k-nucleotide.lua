local function sequence(size)
  local letters, parts, seed = { "a", "c", "g", "t" }, {}, 42
  for i = 1, size do
    seed = (seed * 3877 + 29573) % 139968
    parts[i] = letters[math.floor(seed * 4 / 139968) + 1]
  end
  return table.concat(parts)
end

local function tally(text, size)
  local counts = {}
  for i = 1, #text - size + 1 do
    local part = text:sub(i, i + size - 1)
    counts[part] = (counts[part] or 0) + 1
  end
  return counts
end

local text, total = sequence(600000), 0
for _, size in ipairs({ 1, 2, 3, 4, 6, 12, 18 }) do total = total + tally(text, size)[text:sub(1, size)] end
print(total)
