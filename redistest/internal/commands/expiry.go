package commands

import (
	"math"

	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func expiryCommands() []command {
	return []command{
		{"expire", -3, write, firstKey, inSeconds.expire},
		{"pexpire", -3, write, firstKey, inMillis.expire},
		{"expireat", -3, write, firstKey, atSecond.expire},
		{"pexpireat", -3, write, firstKey, atMilli.expire},
		{"ttl", 2, readOnly | noTouch, firstKey, inSeconds.ttl},
		{"pttl", 2, readOnly | noTouch, firstKey, inMillis.ttl},
		{"expiretime", 2, readOnly | noTouch, firstKey, atSecond.ttl},
		{"pexpiretime", 2, readOnly | noTouch, firstKey, atMilli.ttl},
		{"persist", 2, write, firstKey, persist},
	}
}

// A timeScale is a way to write when a key expires.
type timeScale struct {
	unit     int64 // milliseconds
	relative bool  // to now
}

var (
	inSeconds = timeScale{1000, true}
	inMillis  = timeScale{1, true}
	atSecond  = timeScale{1000, false}
	atMilli   = timeScale{1, false}
)

func (s timeScale) origin(c *client) int64 {
	if s.relative {
		return c.TTLNow()
	}
	return c.TTLEpoch()
}

// parse returns text as an expiry. It must be at least least.
func (s timeScale) parse(c *client, command, text string, least int64) (int64, error) {
	n, err := parseInt(text)
	if err != nil {
		return 0, err
	}
	if n < least || n > (math.MaxInt64-max(s.origin(c), 0))/s.unit {
		return 0, errorf("invalid expire time in '%s' command", lower(command))
	}
	return s.origin(c) + n*s.unit, nil
}

func (s timeScale) expire(c *client, args []string) error {
	var nx, xx, gt, lt bool
	opts := options(args[3:])
	opts.flags(map[string]*bool{"nx": &nx, "xx": &xx, "gt": &gt, "lt": &lt})
	if opts.more() {
		return errorf("Unsupported option %s", cString(opts.next()))
	}
	if nx && (xx || gt || lt) {
		return errorf("NX and XX, GT or LT options at the same time are not compatible")
	}
	if gt && lt {
		return errorf("GT and LT options at the same time are not compatible")
	}
	at, err := s.parse(c, args[0], args[2], math.MinInt64/s.unit)
	if err != nil {
		return err
	}

	ok, expires := c.DB.Has(args[1]), c.DB.Expiry(args[1])
	if ok && expires == keyspace.NoExpiry {
		ok = !xx && !gt
	} else if ok {
		ok = !nx && (!gt || at > expires) && (!lt || at < expires)
	}
	if ok {
		expireOrDelete(c, args[1], at)
	}
	c.Out.Bool(ok)
	return nil
}

// expireOrDelete sets when an existing key expires, which may be already.
func expireOrDelete(c *client, key string, at int64) {
	if at <= c.TTLNow() {
		c.DB.Delete(key)
	} else {
		c.DB.SetExpiry(key, at)
		c.DB.Changed(key, keyspace.Generic.Event("expire"))
	}
}

func (s timeScale) ttl(c *client, args []string) error {
	switch expires := c.DB.Expiry(args[1]); {
	case !c.DB.Has(args[1]):
		c.Out.Int(-2)
	case expires == keyspace.NoExpiry:
		c.Out.Int(-1)
	default:
		left := expires - s.origin(c)
		c.Out.Int(left/s.unit + left%s.unit*2/s.unit) // rounded, with no overflow
	}
	return nil
}

func persist(c *client, args []string) error {
	c.Out.Bool(persistKey(c, args[1]))
	return nil
}

func persistKey(c *client, key string) bool {
	if c.DB.Expiry(key) == keyspace.NoExpiry {
		return false
	}
	c.DB.SetExpiry(key, keyspace.NoExpiry)
	c.DB.Changed(key, keyspace.Generic.Event("persist"))
	return true
}
