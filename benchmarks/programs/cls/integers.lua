local state, total = 1, 0
for i = 0, 3999999 do
  state = (state * 1103 + 12345) % 1000003
  total = total + (state ~ i)
end
print(total)
