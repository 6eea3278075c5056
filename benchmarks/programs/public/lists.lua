local Link = {}
local function link(value, next) return setmetatable({ value = value, next = next }, Link) end

local function map(list, change)
  local made = nil
  while list do
    made = link(change(list.value), made)
    list = list.next
  end
  return made
end

local function adder(amount)
  return function(value) return value + amount end
end

local list = nil
for i = 0, 999 do list = link(i, list) end
for round = 0, 1499 do list = map(list, adder(round)) end
print(list.value)
