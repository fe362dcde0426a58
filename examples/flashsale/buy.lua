-- Sells one item to a buyer. Redis runs a script as one step, so no two buyers
-- get the last item, and no sale goes without its order.
local stock, buyers, orders = KEYS[1], KEYS[2], KEYS[3]
local buyer = ARGV[1]

if redis.call('SISMEMBER', buyers, buyer) == 1 then
  return redis.error_reply('BOUGHT one to a buyer')
end
if tonumber(redis.call('GET', stock) or 0) <= 0 then
  return redis.error_reply('SOLDOUT nothing is left')
end

redis.call('DECR', stock)
redis.call('SADD', buyers, buyer)
return redis.call('XADD', orders, '*', 'buyer', buyer)
