local function class(parent)
  local made = setmetatable({}, parent)
  made.__index = made
  return made
end

local function Packet(kind, device) return { kind = kind, device = device, place = 0, data = { 0, 0, 0, 0 } } end

local Queue = class()
function Queue:add(packet)
  packet.next = nil
  if not self.first then self.first = packet return end
  local last = self.first
  while last.next do last = last.next end
  last.next = packet
end
function Queue:take()
  local packet = self.first
  if packet then self.first = packet.next end
  return packet
end
local function queue() return setmetatable({}, Queue) end

local Task = class()
function Task:is_ready() return not self.is_held and (not self.is_waiting or self.inbox.first ~= nil) end
function Task:send(task, packet)
  self.system.sent = self.system.sent + 1
  task.inbox:add(packet)
end
local function task(kind, system, fields)
  fields.system, fields.inbox, fields.is_waiting, fields.is_held = system, queue(), true, false
  return setmetatable(fields, kind)
end

local Idler = class(Task)
function Idler:step()
  self.seed = (self.seed * 75 + 74) % 65537
  self.system.devices[self.seed % 2 + 1].is_held = false
  self.system.rounds = self.system.rounds - 1
end

local Worker = class(Task)
function Worker:step(packet)
  self.device = 3 - self.device
  packet.place = 0
  for i = 1, 4 do
    self.letter = self.letter % 26 + 1
    packet.data[i] = self.letter
  end
  self:send(self.system.handlers[self.device], packet)
end

local Handler = class(Task)
function Handler:step(packet)
  if packet then
    if packet.kind == "work" then self.work:add(packet) else self.free:add(packet) end
  end
  local work = self.work.first
  self.is_waiting = false
  if work and work.place == 4 then
    self:send(self.system.worker, self.work:take())
  elseif work and self.free.first then
    local carrier = self.free:take()
    carrier.place = work.data[work.place + 1]
    work.place = work.place + 1
    self:send(self.system.devices[carrier.device], carrier)
  else
    self.is_waiting = true
  end
end

local Device = class(Task)
function Device:step(packet)
  if self.pending then self:send(self.system.handlers[self.pending.device], self.pending) end
  self.pending = packet
  self.is_held = packet ~= nil
  self.is_waiting = packet == nil
end

local system = { rounds = 200000, sent = 0 }
system.worker = task(Worker, system, { device = 1, letter = 0 })
system.handlers, system.devices = {}, {}
local idler = task(Idler, system, { seed = 1 })
idler.is_waiting = false
for device = 1, 2 do
  system.handlers[device] = task(Handler, system, { work = queue(), free = queue() })
  system.devices[device] = task(Device, system, {})
  system.worker.inbox:add(Packet("work", device))
  for _ = 1, 3 do system.handlers[device].inbox:add(Packet("device", device)) end
end
local tasks = { system.devices[1], system.devices[2], system.handlers[1], system.handlers[2], system.worker, idler }
while system.rounds > 0 do
  local index = 1
  while not tasks[index]:is_ready() do index = index + 1 end
  tasks[index]:step(tasks[index].inbox:take())
end
print(system.sent)
