local function remainder(a, b) return a - a // b * b end
local function gcd(a, b)
  if b == 0 then return a end
  return gcd(b, remainder(a, b))
end
local total = 0
for a = 1, 400 do
  for b = 1, 400 do total = total + gcd(a, b) end
end
print(total)
