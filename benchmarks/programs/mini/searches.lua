local function below(items, bound)
  local count = 0
  for i = 1, #items do
    if items[i] < bound then count = count + items[i] end
  end
  return count
end
local primes = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71}
local total = 0
for n = 0, 149999 do total = total + below(primes, n // 2000) end
print(total)
