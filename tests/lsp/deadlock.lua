-- Run by Neovim in a copy of the Java example. Nothing is saved.

local SOURCE = "src/main/java/org/example/obc/"
local PATIENCE_MS = 120000

---@type integer?
local legacy_client

--- From 0.11 on, the manual's set-up starts the server.
---@param class string
---@return integer buffer
local function open(class)
  vim.cmd("split " .. SOURCE .. class .. ".java")
  local buffer = vim.api.nvim_get_current_buf()
  if not vim.lsp.enable then
    legacy_client = legacy_client
      or vim.lsp.start_client({ cmd = { "threadchart", "lsp" }, root_dir = vim.fn.getcwd() })
    vim.lsp.buf_attach_client(buffer, legacy_client)
  end
  return buffer
end

---@param what string
---@param holds fun(): boolean
local function await(what, holds)
  assert(vim.wait(PATIENCE_MS, holds, 10), "gave up waiting for " .. what)
end

---@param found any
---@param expected any
local function assert_equal(found, expected)
  assert(vim.deep_equal(found, expected), vim.inspect({ found = found, expected = expected }))
end

--- Edits within a line, so that Neovim sends a range with columns.
---@param buffer integer
---@param old string
---@param new string
---@return integer row
local function replace(buffer, old, new)
  for number, line in ipairs(vim.api.nvim_buf_get_lines(buffer, 0, -1, true)) do
    local first, last = line:find(old, 1, true)
    if first then
      vim.api.nvim_buf_set_text(buffer, number - 1, first - 1, number - 1, last, { new })
      return number - 1
    end
  end
  error("no line has " .. old)
end

---@param buffer integer
---@param method string
---@param params table
---@return any
local function request(buffer, method, params)
  params.textDocument = { uri = vim.uri_from_bufnr(buffer) }
  local _, response = next(assert(vim.lsp.buf_request_sync(buffer, method, params, PATIENCE_MS)))
  return assert(response.result, vim.inspect(response))
end

local function main()
  if vim.lsp.enable then
    dofile(vim.env.SET_UP)
  end
  local dispatcher, housekeeping = open("Dispatcher"), open("Housekeeping")
  await("the server", function()
    local clients = (vim.lsp.get_clients or vim.lsp.get_active_clients)()
    return #clients == 1 and clients[1].initialized and vim.lsp.buf_is_attached(dispatcher, clients[1].id)
      and vim.lsp.buf_is_attached(housekeeping, clients[1].id)
  end)
  request(dispatcher, "textDocument/codeLens", {})
  assert_equal(vim.diagnostic.get(), {})

  local pool_first = "synchronized (pool) { synchronized (telemetry) { } }"
  local pool_last = "synchronized (telemetry) { synchronized (pool) { } }"
  local row = replace(dispatcher, "int argument =", "/* Überhitzung 🛰 温度 */ " .. pool_first .. " int argument =")
  local other_row = replace(housekeeping, "pool.sample", "/* é🛰 */ " .. pool_last .. " pool.sample")
  await("the deadlock", function()
    return #vim.diagnostic.get() > 0
  end)
  local found = vim.diagnostic.get()
  assert_equal(#found, 1)
  local deadlock = found[1]
  local line = vim.api.nvim_buf_get_lines(dispatcher, row, row + 1, true)[1]
  assert_equal({ deadlock.bufnr, deadlock.lnum, deadlock.end_lnum }, { dispatcher, row, row })
  assert_equal(line:sub(deadlock.col + 1, deadlock.end_col), "synchronized (telemetry)")
  assert_equal({ deadlock.code, deadlock.severity }, { "lock-order-cycle", vim.diagnostic.severity.ERROR })
  local witness = vim.tbl_filter(function(step)
    return step.location.uri == vim.uri_from_bufnr(housekeeping) and step.location.range.start.line == other_row
  end, deadlock.user_data.lsp.relatedInformation)
  assert_equal(#witness, 2)

  local hover = request(housekeeping, "textDocument/hover", { position = witness[2].location.range.start })
  local said = hover.contents.value
  assert(said:find("Reached by `housekeeping`, holding `computer.telemetry`", 1, true), said)

  -- Mended in the other file than the one that shows it.
  replace(housekeeping, pool_last, pool_first)
  await("the deadlock to go", function()
    return #vim.diagnostic.get() == 0
  end)
end

local has_passed, failure = xpcall(main, debug.traceback)
if has_passed then
  io.stdout:write("all steps passed\n")
  vim.cmd("qall!")
else
  io.stderr:write(failure .. "\n")
  vim.cmd("cquit")
end
