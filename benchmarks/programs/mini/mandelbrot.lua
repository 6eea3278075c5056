local function rounds(a, b)
  local x, y = 0.0, 0.0
  for count = 0, 99 do
    if x * x + y * y > 4.0 then return count end
    x, y = x * x - y * y + a, 2.0 * x * y + b
  end
  return 100
end
local total = 0
for row = 0, 249 do
  for column = 0, 249 do
    total = total + rounds(column / 101.0 - 2.0, row / 101.0 - 1.25)
  end
end
print(total)
