local function flips(order, copy)
  for i = 1, #order do copy[i] = order[i] end
  local count = 0
  while copy[1] ~= 1 do
    local low, high = 1, copy[1]
    while low < high do
      copy[low], copy[high] = copy[high], copy[low]
      low, high = low + 1, high - 1
    end
    count = count + 1
  end
  return count
end

local function most(size)
  local order, copy, turns = {}, {}, {}
  for i = 1, size do order[i], copy[i], turns[i] = i, 0, 0 end
  local best, place = 0, 2
  while place <= size do
    if turns[place] < place - 1 then
      local other = place % 2 == 1 and 1 or turns[place] + 1
      order[other], order[place] = order[place], order[other]
      local count = flips(order, copy)
      if count > best then best = count end
      turns[place] = turns[place] + 1
      place = 2
    else
      turns[place] = 0
      place = place + 1
    end
  end
  return best
end

print(most(9) + most(9))
