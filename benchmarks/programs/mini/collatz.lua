local steps = 0
for start = 1, 30000 do
  local n = start
  while n ~= 1 do
    local half = n // 2
    if half * 2 == n then n = half else n = 3 * n + 1 end
    steps = steps + 1
  end
end
print(steps)
