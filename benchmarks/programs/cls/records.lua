local keys = {}
for i = 0, 499 do keys[i + 1] = "key" .. i end
local tallies = {}
for i = 0, 999999 do
  local key = keys[i * 7 % 500 + 1]
  if tallies[key] == nil then tallies[key] = {count = 0, sum = 0} end
  local tally = tallies[key]
  tally.count = tally.count + 1
  tally.sum = tally.sum + i
end
print(tallies.key7.count + tallies.key7.sum)
