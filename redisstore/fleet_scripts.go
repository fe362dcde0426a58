package redisstore

import "github.com/footfall/footfall/internal/kind/fleets"

// fleetLua starts each of a fleet's scripts. It names the keys of [layout.Fleet.Keys].
const fleetLua = `
local states, places, deadlines, attrs, times = unpack(KEYS)

local function setOrDelete(key, member, value)
	if value == '' then redis.call('HDEL', key, member) else redis.call('HSET', key, member, value) end
end

-- put keeps the member's attributes if packed is nil.
local function put(member, framed, score, deadline, taken, packed)
	redis.call('HSET', states, member, framed)
	redis.call('ZADD', places, score, member)
	redis.call('ZADD', deadlines, deadline, member)
	setOrDelete(times, member, taken)
	if packed then setOrDelete(attrs, member, packed) end
end

local function remove(member)
	local old = redis.call('HGET', states, member)
	for _, hash in ipairs({states, attrs, times}) do redis.call('HDEL', hash, member) end
	redis.call('ZREM', places, member)
	redis.call('ZREM', deadlines, member)
	return old
end

local function deadlineOf(text) return text:find('inf') and math.huge or tonumber(text) end
`

// leaveScript takes a member, and returns the state that it had.
const leaveScript = fleetLua + `return remove(ARGV[1])`

// sweepScript takes a time and a limit. It removes the first members whose deadlines have come,
// and returns their states.
const sweepScript = fleetLua + `
local removed = {}
for _, member in ipairs(redis.call('ZRANGE', deadlines, '-inf', ARGV[1], 'BYSCORE', 'LIMIT', 0, ARGV[2])) do
	removed[#removed + 1] = remove(member) or nil
end
return removed`

// fleetAttrsScript takes a member and its attributes, and returns 1 if it exists.
const fleetAttrsScript = fleetLua + `
if not redis.call('HGET', states, ARGV[1]) then return 0 end
setOrDelete(attrs, ARGV[1], ARGV[2])
return 1`

// fleetImportScript takes 1 if the import takes attributes, and then the arguments of put for
// each state. It follows [fleets.Import.Supersedes].
const fleetImportScript = fleetLua + `
local function supersedes(member, _, score, deadline, taken, packed)
	local heldDeadline = redis.call('ZSCORE', deadlines, member)
	if not heldDeadline then return true end
	local fixed, heldFixed = tonumber(taken) or -math.huge, tonumber(redis.call('HGET', times, member) or '') or -math.huge
	if fixed ~= heldFixed then return fixed > heldFixed end
	if deadlineOf(deadline) ~= deadlineOf(heldDeadline) then return deadlineOf(deadline) > deadlineOf(heldDeadline) end
	if tonumber(score) ~= tonumber(redis.call('ZSCORE', places, member) or '') then return true end
	return ARGV[1] == '1' and packed ~= (redis.call('HGET', attrs, member) or '')
end

for i = 2, #ARGV, 6 do
	if supersedes(unpack(ARGV, i, i + 5)) then put(unpack(ARGV, i, i + 5)) end
end
return 0`

// reportScript returns the script of a report. It takes the arguments of put, 1 if it sets the
// attributes, and the horizon. It returns 1 if the report is ignored, and the old state.
//
// Near a border it also takes the present, and the state with every zone that the member could
// stay in. Few reports are, so the others are spared sending that part.
func reportScript(op *fleets.Report) string {
	const decide = `
local member, framed, taken = ARGV[1], ARGV[2], tonumber(ARGV[5])
local old = redis.call('HGET', states, member)
local held = old and tonumber(redis.call('HGET', times, member) or '')
if held and taken < held and held <= tonumber(ARGV[8]) then return {1} end
`
	const write = `
put(member, framed, ARGV[3], ARGV[4], ARGV[5], (ARGV[7] == '1' or not old) and ARGV[6] or nil)
return {0, old}`
	if len(op.Nearby) == 0 {
		return fleetLua + decide + write
	}
	return fleetLua + decide + marginLua + write
}

// marginLua adds to a report's state the nearby zones that the member was in. It reads and writes
// the layout of [fleets.AppendFramed].
const marginLua = `
local bodyAt = 14

local function readVarint(text, at)
	local n, scale = 0, 1
	repeat
		local byte = text:byte(at)
		n, scale, at = n + byte % 128 * scale, scale * 128, at + 1
	until byte < 128
	return n, at
end

local function varint(n)
	if n < 128 then return string.char(n) end
	return string.char(128 + n % 128) .. varint(math.floor(n / 128))
end

-- split returns a state's body up to its zones, and each zone with its length in front.
local function split(state)
	local n, at = readVarint(state, bodyAt)
	n, at = readVarint(state, at + n) -- the score
	n, at = readVarint(state, at)     -- the deadline
	local start, zones = state:sub(bodyAt, at - 1), {}
	n, at = readVarint(state, at)
	for i = 1, n do
		local length, nameAt = readVarint(state, at)
		zones[i], at = state:sub(at, nameAt + length - 1), nameAt + length
	end
	return start, zones
end

local function crc32c(text)
	local crc = -1
	for i = 1, #text do
		crc = bit.bxor(crc, text:byte(i))
		for _ = 1, 8 do crc = bit.bxor(bit.rshift(crc, 1), bit.band(-bit.band(crc, 1), 0x82F63B78)) end
	end
	return bit.bnot(crc)
end

if old and deadlineOf(redis.call('ZSCORE', deadlines, member) or 'inf') > tonumber(ARGV[9]) then
	local stays, zones = {}, {}
	for _, state in ipairs({old, framed}) do
		for _, zone in ipairs(select(2, split(state))) do stays[zone] = true end
	end
	local start, possible = split(ARGV[10])
	for _, zone in ipairs(possible) do
		if stays[zone] then table.insert(zones, zone) end
	end
	local body = start .. varint(#zones) .. table.concat(zones)
	framed = framed:sub(1, 5) .. struct.pack('<I4I4', #body, 0) .. body
	framed = framed .. struct.pack('<i4', crc32c(framed))
end
`
