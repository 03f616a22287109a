-- Works on a story as an author would, through Neovim's own client.
-- It runs in a folder with `story.plot` and `parts/rescue.xml`, after the manual's configuration.

local function await(what, holds)
  assert(vim.wait(120000, holds, 20), "timed out waiting for " .. what)
end

local function text()
  return table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n")
end

local function go_to(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, "c") > 0, "no " .. pattern)
end

local function await_text(part)
  await(part, function() return text():find(part, 1, true) ~= nil end)
end

--- Returns the diagnostic of that file whose message has `part` in it.
local function await_diagnostic(file, part)
  local function find()
    return vim.iter(vim.diagnostic.get()):find(function(it)
      return it.bufnr == vim.fn.bufnr(file) and it.message:find(part, 1, true)
    end)
  end
  await(part, function() return find() ~= nil end)
  return find()
end

local function await_hint(part)
  await(part, function()
    return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 })):any(function(it)
      return it.inlay_hint.label:find(part, 1, true)
    end)
  end)
end

local function ask(feature, more)
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), more or {})
  local _, response = next(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. feature, params, 60000)))
  return assert(response.result, vim.inspect(response))
end

-- Every menu is answered with its first entry.
vim.ui.select = function(items, _, on_choice) on_choice(items[1], 1) end
vim.fn.inputlist = function() return 1 end

vim.cmd.edit("story.plot")
assert(vim.bo.fileformat == "dos")
await_hint("can fire from 00:01")
await_hint("attainable, ")
assert(await_diagnostic("story.plot", "`gloat` fires in no play")._tags.unnecessary)
await_diagnostic("story.plot", "No play comes to the ending `famous`")

go_to("^variable")
await("colours", function() return #(vim.lsp.semantic_tokens.get_at_pos() or {}) > 0 end)
assert(#ask("documentSymbol") == 8)
go_to("{\\zscoins")
assert(ask("hover").contents.value:find("variable coins 0..9", 1, true))
assert(#ask("references", { context = { includeDeclaration = false } }) == 4)
assert(vim.iter(ask("completion")):any(function(it) return it.label == "coins" end))

-- A slip after a character outside the basic plane, and its quick fix.
vim.cmd([[%s/{coins}/{coin}/]])
local slip = await_diagnostic("story.plot", "no variable `coin`")
assert(vim.fn.getline(slip.lnum + 1):sub(slip.col + 1, slip.end_col) == "coin")
go_to("{c\\zsoin}")
vim.lsp.buf.code_action()
await_text("🎭 You have {coins}")

vim.cmd([[%s/^will dig/will    dig/]])
vim.lsp.buf.format({ timeout_ms = 60000 })
await_text("will dig")

-- A rename reaches a file that is not open, and leaves a `was` there.
go_to("with \\zssaved")
vim.lsp.buf.rename("freed")
await_text("ended mine with freed")
vim.lsp.buf.definition()
await("the episode", function() return vim.fn.expand("%:t") == "rescue.xml" end)
await_text('<ending name="freed" was="saved">')

-- An unsaved edit of the episode is an error in its parent.
vim.cmd([[%s/"freed"/"out"/]])
await_diagnostic("story.plot", "no ending `freed`")
vim.cmd([[%s/"out"/"freed"/]])
await_hint("attainable, ")

local client, status = vim.lsp.get_clients()[1], nil
table.insert(client._on_exit_cbs, function(code) status = code end)
client:stop()
await("the server to end well", function() return status == 0 end)
