local x, speed, path = 1.0, 0.0, 0.0
for i = 0, 1499999 do
  speed = speed - x * 0.001
  x = x + speed * 0.001
  path = path + math.sqrt(x * x + speed * speed)
end
print(math.floor(path))
