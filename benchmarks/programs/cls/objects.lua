local Account = {}
Account.__index = Account
function Account.new(class, balance) return setmetatable({balance = balance}, class) end
function Account:fee() return 1 end
function Account:pay(amount) self.balance = self.balance + (amount - self:fee()) end

local Savings = setmetatable({}, Account)
Savings.__index = Savings
function Savings:fee() return 2 end

local accounts = {Account:new(10), Savings:new(20)}
for i = 0, 999999 do accounts[i % 2 + 1]:pay(i) end
print(accounts[1].balance + accounts[2].balance)
