-- Asks the language server about job.ferro as a user of Neovim would, and prints what comes back.
local patience = 120000

local function say(...)
  io.stdout:write(table.concat({ ... }, " "), "\n")
end

-- ask puts the cursor on the last character of some text in line 2.
local function ask(method, text)
  local _, column = vim.fn.getline(2):find(text, 1, true)
  vim.api.nvim_win_set_cursor(0, { 2, column - 1 })
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  local _, reply = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, patience))
  return reply.result
end

local ok, problem = pcall(function()
  assert(vim.wait(patience, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostics came")
  say("syntax", vim.bo.syntax)
  local first = vim.diagnostic.get(0)[1]
  say("diagnostic", first.lnum + 1 .. ":" .. first.col + 1)
  say("hover", vim.split(ask("hover", "=> t").contents.value, "\n")[2])
  local start = ask("definition", "t.Zo").range.start
  say("definition", start.line + 1 .. ":" .. start.character + 1)
  say("completion", ask("completion", "t.Zo")[1].label)
end)
if not ok then say(problem) end
vim.cmd("qall!")
