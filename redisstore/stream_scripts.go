package redisstore

// streamLua starts the scripts that need a stream's groups.
const streamLua = `
local key = KEYS[1]

-- groupsOf returns each group's name, and the ID of the last entry delivered to it.
local function groupsOf()
	local groups = {}
	if redis.call('EXISTS', key) == 0 then return groups end
	for i, fields in ipairs(redis.call('XINFO', 'GROUPS', key)) do
		local info = {}
		for j = 1, #fields, 2 do info[fields[j]] = fields[j + 1] end
		groups[i] = {name = info['name'], last = info['last-delivered-id']}
	end
	return groups
end

-- before compares IDs by their digits, as Lua has no int64.
local function before(a, b)
	local function padded(id) return (id:gsub('%d+', function(n) return string.rep('0', 20 - #n) .. n end)) end
	return padded(a) < padded(b)
end
`

// trimLua has XTRIM with DELREF or ACKED, from the first three arguments. With ACKED it removes
// nothing while there is no group. On a server that lacks that policy, it stops at the first
// entry that a group needs.
const trimLua = streamLua + `
local strategy, threshold, policy = ARGV[1], ARGV[2], ARGV[3]
redis.call('XLEN', key) -- refuses another type
local native = type(redis.pcall('XTRIM', key, 'MINID', '0-0', policy)) == 'number'
if not native and policy == 'DELREF' then return redis.error_reply('ERR this server lacks XTRIM DELREF') end

local function firstNeeded(groups)
	local first
	for _, group in ipairs(groups) do
		local unread = group.last ~= '18446744073709551615-18446744073709551615' and redis.call('XRANGE', key, '(' .. group.last, '+', 'COUNT', 1)[1]
		local needed = redis.call('XPENDING', key, group.name, '-', '+', 1)
		needed[#needed + 1] = unread or nil
		for _, entry in ipairs(needed) do
			if not first or before(entry[1], first) then first = entry[1] end
		end
	end
	return first
end

local function trim()
	local groups = groupsOf()
	if policy == 'ACKED' and #groups == 0 then return 0 end
	if native then return redis.call('XTRIM', key, strategy, threshold, policy) end
	local first = firstNeeded(groups)
	if not first then return redis.call('XTRIM', key, strategy, threshold) end
	if strategy == 'MINID' then return redis.call('XTRIM', key, 'MINID', before(first, threshold) and first or threshold) end

	-- XTRIM takes a length or an ID, and not both. So count what may go, a page at a time.
	local removed = 0
	while true do
		local length = redis.call('XLEN', key)
		local surplus = math.min(length - tonumber(threshold), 1000)
		local n = surplus > 0 and #redis.call('XRANGE', key, '-', '(' .. first, 'COUNT', surplus) or 0
		if n == 0 then return removed end
		removed = removed + redis.call('XTRIM', key, 'MAXLEN', string.format('%.0f', length - n))
	end
end
`

const trimScript = trimLua + `return trim()`

// addScript takes the arguments of a trim, and then those of XADD. A refusal of either changes nothing.
const addScript = trimLua + `
local id = redis.call('XADD', key, unpack(ARGV, 4))
trim()
return id`

// deleteScript is XDELEX or XACKDEL, on any server. It takes a policy; 1 and a group for XACKDEL,
// or 0 and anything; and the IDs.
const deleteScript = streamLua + `
local policy, acks, group = ARGV[1], ARGV[2] == '1', ARGV[3]
local notFound, deleted, held = -1, 1, 2
if acks then redis.call('XPENDING', key, group, '-', '+', 0) end -- refuses a missing group
local groups = groupsOf()

local function delete(id)
	for _, g in ipairs(groups) do
		if policy == 'DELREF' then redis.call('XACK', key, g.name, id) end
		if policy == 'ACKED' and (before(g.last, id) or #redis.call('XPENDING', key, g.name, id, id, 1) > 0) then return held end
	end
	return redis.call('XDEL', key, id) == 1 and deleted or notFound
end

local outcomes = {}
for i = 4, #ARGV do
	if not acks then
		outcomes[i - 3] = delete(ARGV[i])
	elseif redis.call('XACK', key, group, ARGV[i]) == 0 then
		outcomes[i - 3] = notFound
	else
		outcomes[i - 3] = delete(ARGV[i]) == held and held or deleted
	end
end
return outcomes`

// setIDScript is XSETID, and makes the stream if need be. Only a group can make an empty one.
const setIDScript = `
local missing = redis.call('EXISTS', KEYS[1]) == 0
if missing then
	redis.call('XGROUP', 'CREATE', KEYS[1], 'maker', '0', 'MKSTREAM')
	redis.call('XGROUP', 'DESTROY', KEYS[1], 'maker')
end
local reply = redis.pcall('XSETID', KEYS[1], unpack(ARGV))
if missing and reply.err then redis.call('UNLINK', KEYS[1]) end
return reply`

// destroyScript is XGROUP DESTROY, but does not refuse a missing stream.
const destroyScript = `
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
return redis.call('XGROUP', 'DESTROY', KEYS[1], ARGV[1])`

// deliverScript takes a group, and then XREADGROUP, XCLAIM or XAUTOCLAIM, none of which gives
// counts of deliveries. It returns the entries, their counts, and XAUTOCLAIM's own reply.
const deliverScript = `
local reply = redis.call(unpack(ARGV, 2))
local entries, counts, rest = reply, {}, {}
if ARGV[2] == 'XREADGROUP' then entries = reply[1][2] end
if ARGV[2] == 'XAUTOCLAIM' then entries, rest = reply[2], {reply[1], {}, reply[3]} end
for i, entry in ipairs(entries) do
	if type(entry) == 'string' then entries[i] = {entry} end -- for JUSTID
	local id = entries[i][1]
	counts[i] = redis.call('XPENDING', KEYS[1], ARGV[1], id, id, 1)[1][4]
end
return {entries, counts, rest}`

// holdScript takes a group, a consumer, and pairs of an ID and a count of deliveries, or "" to
// leave the count. It claims those entries that are pending with the consumer, and returns who
// held each. XCLAIM alone would take an entry from anyone.
const holdScript = `
local group, consumer, holders = ARGV[1], ARGV[2], {}
for i = 3, #ARGV, 2 do
	local id, count = ARGV[i], ARGV[i + 1]
	local pending = redis.call('XPENDING', KEYS[1], group, id, id, 1)[1]
	if pending and pending[2] == consumer then
		local options = count == '' and {} or {'RETRYCOUNT', count}
		redis.call('XCLAIM', KEYS[1], group, consumer, 0, id, 'JUSTID', unpack(options))
	end
	table.insert(holders, pending and pending[2] or false)
end
return holders`

// removeIdleScript takes a group, a consumer to keep, and an idle time. It is a script because
// XGROUP DELCONSUMER discards any entry that a consumer has taken since it was looked at.
const removeIdleScript = `
for _, fields in ipairs(redis.call('XINFO', 'CONSUMERS', KEYS[1], ARGV[1])) do
	local info = {}
	for i = 1, #fields, 2 do info[fields[i]] = fields[i + 1] end
	if info.name ~= ARGV[2] and info.pending == 0 and info.idle >= tonumber(ARGV[3]) then
		redis.call('XGROUP', 'DELCONSUMER', KEYS[1], ARGV[1], info.name)
	end
end
return 0`
