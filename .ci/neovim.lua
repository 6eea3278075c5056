-- Tries the language server in Neovim, with the set-up that the manual gives.
-- Usage: nvim --clean --headless -l .ci/neovim.lua PATH/TO/langyard

local manual = table.concat(vim.fn.readfile("docs/guides/editors.md"), "\n")
vim.env.PATH = vim.fs.dirname(vim.fs.abspath(arg[1])) .. ":" .. vim.env.PATH
assert(loadstring(manual:match("```lua\n(.-)```")))()
vim.o.swapfile = false

local folder = vim.fn.tempname() .. "/mes règles"
vim.fn.mkdir(folder, "p")
for name, lines in pairs({
  ["langyard.json"] = { '{ "grammars": ["alerts.yard"] }' },
  ["alerts.yard"] = {
    'files "*.alerts";',
    'use "std/space.yard";',
    "word name = [a-z]+;",
    'file = ("when" name "tell" name ";")*;',
  },
  ["a.alerts"] = { "when load tell ops;" },
  ["sums.clsx"] = { "# @description Adds.", "export function add(a: Int, b: Int) -> Int { return a + b; }" },
  ["main.clsx"] = { 'from "sums" import add;\r', 'print("🙂", add(1, 2));\r' },
}) do
  vim.fn.writefile(lines, folder .. "/" .. name)
end

local function wait(what, is_so)
  assert(vim.wait(60000, is_so, 10), what .. " has not come")
end

local function open(name)
  vim.cmd.edit(vim.fn.fnameescape(folder .. "/" .. name))
  wait("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
  return vim.api.nvim_get_current_buf()
end

local function expect_errors(buffer, count)
  wait(count .. " errors", function() return #vim.diagnostic.get(buffer) == count end)
  return vim.diagnostic.get(buffer)[1]
end

local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  return client:request_sync(method, vim.lsp.util.make_position_params(0, client.offset_encoding), 60000).result
end

local function line(buffer, number)
  return vim.api.nvim_buf_get_lines(buffer, number - 1, number, true)[1]
end

local main = open("main.clsx")
vim.cmd("normal! 2Gfare")
local mistake = expect_errors(main, 1)
assert(line(main, 2):sub(mistake.col + 1, mistake.end_col) == "edd", "the error is misplaced")
vim.lsp.buf.code_action({ apply = true })
expect_errors(main, 0)
assert(ask("textDocument/hover").contents.value:find("add%(a: Int, b: Int%) %-> Int.*Adds%."))
wait("colour", function()
  local tokens = vim.lsp.semantic_tokens.get_at_pos(main, 1, mistake.col)
  return tokens and tokens[1] and tokens[1].type == "function"
end)

vim.lsp.buf.rename("plus")
wait("the new name", function() return line(main, 2) == 'print("🙂", plus(1, 2));' end)
vim.lsp.buf.definition()
wait("the definition", function() return vim.api.nvim_get_current_line():find("^export function plus") ~= nil end)
expect_errors(main, 0)

local alerts = open("a.alerts")
vim.cmd("normal! owhen heat t")
assert(ask("textDocument/completion")[1].label == "tell")
vim.cmd("normal! Aell pager;")
expect_errors(alerts, 0)
open("alerts.yard")
vim.cmd([[%s/"tell"/"tell" "to"/]])
expect_errors(alerts, 2)

print("Neovim: all is well")
