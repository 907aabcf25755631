-- wrk: post the lines of a file in turn, and print the figures as JSON.
local requests, sent = {}, 0

function init(args)
  for body in io.lines(args[1]) do
    local headers = { ["Content-Type"] = "application/json", Authorization = "Bearer " .. args[2] }
    requests[#requests + 1] = wrk.format("POST", nil, headers, body)
  end
  math.randomseed(os.time())
  sent = math.random(#requests)
end

function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end

function done(summary, latency)
  local e = summary.errors
  print(string.format(
    '{"seconds": %g, "p99": %g, "errors": %d}',
    summary.duration / summary.requests / 1e6,
    latency:percentile(99) / 1e6,
    e.connect + e.read + e.write + e.status + e.timeout
  ))
end
