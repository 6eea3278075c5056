local total = 0
for round = 1, 200 do
  local words = {}
  for i = 0, 999 do words[#words + 1] = ("item-" .. i):upper() .. ";" end
  local text = table.concat(words)
  if text:find("ITEM-999;", 1, true) then total = total + #text end
end
print(total)
