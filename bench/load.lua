-- For wrk: repeats one method in one MCP session, checks every reply, and prints one line of JSON at the end.
-- Each request has its own id, so a stale or crossed reply fails. See load.py for the settings.

local headers, calls, method, expected = {}, {}, os.getenv("LOAD_METHOD"), os.getenv("LOAD_EXPECTED")
for name, value in os.getenv("LOAD_HEADERS"):gmatch("([^:\n]+): ([^\n]*)") do headers[name] = value end
for params in os.getenv("LOAD_CALLS"):gmatch("[^\n]+") do calls[#calls + 1] = params end

local last_id, awaited, worker = 0, {}, nil
-- Globals, since done() reads them from the worker's thread.
passed, failed, first_failure = 0, 0, ""

function setup(thread)
  worker = thread
end

function request()
  last_id = last_id + 1
  awaited[last_id] = true
  local body = '{"jsonrpc":"2.0","id":"load-%d","method":"%s","params":%s}'
  return wrk.format("POST", nil, headers, body:format(last_id, method, calls[last_id % #calls + 1]))
end

function response(status, _, body)
  local id = tonumber(body:match('"id"%s*:%s*"load%-(%d+)"')) or 0
  -- A list cannot be a failed result, and matching a pattern over one would take longer than serving it.
  local is_error = method == "tools/call" and body:find('"isError"%s*:%s*true')
  if status == 200 and awaited[id] and body:find(expected, 1, true) and not is_error then
    passed = passed + 1
  else
    failed = failed + 1
    if failed == 1 then first_failure = status .. " " .. body:sub(1, 300) end
  end
  awaited[id] = nil
end

function done(summary, latency)
  local errors = summary.errors
  local failures = worker:get("failed") + errors.connect + errors.read + errors.write + errors.timeout
  io.stderr:write(worker:get("first_failure"))
  local line = '{"calls":%d,"failures":%d,"duration_us":%d,"p50_us":%d,"p99_us":%d}'
  print(line:format(worker:get("passed"), failures, summary.duration, latency:percentile(50), latency:percentile(99)))
end
