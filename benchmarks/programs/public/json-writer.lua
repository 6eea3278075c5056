local function write(value, out)
  local kind = type(value)
  if kind == "table" and value[1] ~= nil then
    out[#out + 1] = "["
    for index, item in ipairs(value) do
      if index > 1 then out[#out + 1] = "," end
      write(item, out)
    end
    out[#out + 1] = "]"
  elseif kind == "table" then
    local separator = "{"
    for key, item in pairs(value) do
      out[#out + 1] = separator .. '"' .. key .. '":'
      write(item, out)
      separator = ","
    end
    out[#out + 1] = "}"
  elseif kind == "string" then
    out[#out + 1] = '"' .. value:gsub('"', '\\"') .. '"'
  else
    out[#out + 1] = tostring(value)
  end
end

local people, total = {}, 0
for i = 0, 1999 do
  people[i + 1] = { id = i, name = 'person "' .. i .. '"', isActive = i % 3 == 0, scores = { i, i * 2, i * 3 }, home = { city = "Lyon", floor = i % 9 } }
end
for _ = 1, 40 do
  local out = {}
  write(people, out)
  total = total + #table.concat(out)
end
print(total)
