local function counter(step)
  local count = 0
  return function() count = count + step; return count end
end
local function twice(f) return function() return f() + f() end end

local total = 0
for i = 0, 99999 do
  local next = twice(counter(i))
  for j = 1, 5 do total = total + next() end
end
print(total)
