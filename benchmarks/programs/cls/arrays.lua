local function countPrimes(limit)
  local isPrime = {}
  for i = 1, limit do isPrime[i] = true end
  local count = 0
  for i = 2, limit - 1 do
    if isPrime[i] then
      count = count + 1
      for j = i * i, limit - 1, i do isPrime[j] = false end
    end
  end
  return count
end
local total = 0
for round = 1, 20 do total = total + countPrimes(60000) end
print(total)
