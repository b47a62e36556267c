-- For wrk: repeats the requests in FLOOD_REQUESTS, and prints one line of JSON at the end. See flood.py.

local headers, requests, last, worker = {}, {}, 0, nil
for name, value in os.getenv("FLOOD_HEADERS"):gmatch("([^:\n]+): ([^\n]*)") do headers[name] = value end
-- Globals, since done() reads them from the worker's thread.
served, refused, faulty, first_fault = 0, 0, 0, ""

function setup(thread)
  worker = thread
end

function init()
  for path, body in os.getenv("FLOOD_REQUESTS"):gmatch("([^ \n]+) ([^\n]*)") do
    requests[#requests + 1] = body == "" and wrk.format("GET", path, headers) or wrk.format("POST", path, headers, body)
  end
end

function request()
  last = last % #requests + 1
  return requests[last]
end

function response(status, _, body)
  -- A call past its rate is answered with 200.
  if status == 429 or status == 200 and #body < 1000 and body:find("The limit is", 1, true) then
    refused = refused + 1
  elseif status == 200 then
    served = served + 1
  else
    faulty = faulty + 1
    if faulty == 1 then first_fault = status .. " " .. body:sub(1, 300) end
  end
end

function done()
  io.stderr:write(worker:get("first_fault"))
  print(('{"served":%d,"refused":%d,"faulty":%d}'):format(worker:get("served"), worker:get("refused"), worker:get("faulty")))
end
