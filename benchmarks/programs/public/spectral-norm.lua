local function entry(i, j) return 1.0 / ((i + j) * (i + j + 1) * 0.5 + i + 1) end

local function times(vector, is_transposed)
  local product = {}
  for i = 0, #vector - 1 do
    local sum = 0.0
    for j = 0, #vector - 1 do
      if is_transposed then sum = sum + entry(j, i) * vector[j + 1] else sum = sum + entry(i, j) * vector[j + 1] end
    end
    product[#product + 1] = sum
  end
  return product
end

local function dot(one, other)
  local sum = 0.0
  for i = 1, #one do sum = sum + one[i] * other[i] end
  return sum
end

local u = {}
for i = 1, 500 do u[i] = 1.0 end
local v = u
for _ = 1, 10 do
  v = times(times(u, false), true)
  u = times(times(v, false), true)
end
print(math.floor(math.sqrt(dot(u, v) / dot(v, v)) * 1000000))
