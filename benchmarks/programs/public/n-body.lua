local function Body(place, speed, mass)
  return { x = place[1], y = place[2], z = place[3], vx = speed[1] * 365.24, vy = speed[2] * 365.24, vz = speed[3] * 365.24, mass = mass * 39.478 }
end

local function advance(bodies, step)
  for i = 1, #bodies do
    local one = bodies[i]
    for j = i + 1, #bodies do
      local other = bodies[j]
      local dx, dy, dz = one.x - other.x, one.y - other.y, one.z - other.z
      local square = dx * dx + dy * dy + dz * dz
      local pull = step / (square * math.sqrt(square))
      one.vx = one.vx - dx * other.mass * pull
      one.vy = one.vy - dy * other.mass * pull
      one.vz = one.vz - dz * other.mass * pull
      other.vx = other.vx + dx * one.mass * pull
      other.vy = other.vy + dy * one.mass * pull
      other.vz = other.vz + dz * one.mass * pull
    end
  end
  for _, body in ipairs(bodies) do
    body.x, body.y, body.z = body.x + step * body.vx, body.y + step * body.vy, body.z + step * body.vz
  end
end

local bodies = {
  Body({ 0.0, 0.0, 0.0 }, { 0.0, 0.0, 0.0 }, 1.0),
  Body({ 4.84, -1.16, -0.10 }, { 0.00166, 0.00770, -0.00007 }, 0.00095),
  Body({ 8.34, 4.12, -0.40 }, { -0.00277, 0.00500, 0.00002 }, 0.00029),
  Body({ 12.89, -15.11, -0.22 }, { 0.00296, 0.00238, -0.00003 }, 0.00004),
  Body({ 15.38, -25.92, 0.18 }, { 0.00268, 0.00163, -0.00010 }, 0.00005),
}
for _ = 1, 250000 do advance(bodies, 0.01) end
print(math.floor(math.abs(bodies[2].x) * 1000))
