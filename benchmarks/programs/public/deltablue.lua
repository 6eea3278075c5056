local function class(parent)
  local made = setmetatable({}, parent)
  made.__index = made
  return made
end

local function Variable() return { value = 0, constraints = {}, strength = 9, mark = 0 } end

local Constraint = class()
function Constraint:satisfy(mark)
  self:choose(mark)
  if not self.output then return nil end
  if self.input then self.input.mark = mark end
  local beaten = self.output.source
  if beaten then beaten.output = nil end
  self.output.source = self
  self.output.mark = mark
  for _, it in ipairs(self:plan()) do it:measure() end
  return beaten
end
function Constraint:measure()
  self.output.strength = self.strength
  if self.input and self.input.strength > self.strength then self.output.strength = self.input.strength end
end
function Constraint:plan()
  local steps, i = { self }, 1
  while i <= #steps do
    local output = steps[i].output
    for _, it in ipairs(output.constraints) do
      if it.output and it.input == output then steps[#steps + 1] = it end
    end
    i = i + 1
  end
  return steps
end

local Stay = class(Constraint)
local function stay(variable, strength)
  local self = setmetatable({ variable = variable, strength = strength }, Stay)
  table.insert(variable.constraints, self)
  return self
end
function Stay:choose(mark)
  if self.variable.mark ~= mark and self.strength < self.variable.strength then self.output = self.variable end
end
function Stay:execute() end

local Equal = class(Constraint)
local function link(kind, one, other)
  local self = setmetatable({ one = one, other = other, strength = 0 }, kind)
  table.insert(one.constraints, self)
  table.insert(other.constraints, self)
  return self
end
function Equal:choose(mark)
  local is_forward = self.one.mark == mark or self.other.mark ~= mark and self.other.strength >= self.one.strength
  if is_forward then self.input, self.output = self.one, self.other else self.input, self.output = self.other, self.one end
end
function Equal:execute() self.output.value = self.input.value end

local Offset = class(Equal)
function Offset:execute()
  if self.output == self.other then self.other.value = self.one.value + 1 else self.one.value = self.other.value - 1 end
end

local marks = 0
local function add(constraint)
  marks = marks + 1
  local due = constraint
  while due do due = due:satisfy(marks) end
  return constraint
end

local total = 0
for _ = 1, 300 do
  local chain = { Variable() }
  for i = 1, 100 do
    chain[i + 1] = Variable()
    add(link(i % 2 == 0 and Equal or Offset, chain[i], chain[i + 1]))
  end
  add(stay(chain[101], 5))
  local plan = add(stay(chain[1], 2)):plan()
  for value = 0, 99 do
    chain[1].value = value
    for _, step in ipairs(plan) do step:execute() end
    total = total + chain[101].value
  end
end
print(total)
