package engine

import "math"

func init() {
	register([]command{
		{"expire", -3, other, inSeconds.expire},
		{"pexpire", -3, other, inMillis.expire},
		{"expireat", -3, other, atSecond.expire},
		{"pexpireat", -3, other, atMilli.expire},
		{"ttl", 2, read, inSeconds.ttl},
		{"pttl", 2, read, inMillis.ttl},
		{"expiretime", 2, read, atSecond.ttl},
		{"pexpiretime", 2, read, atMilli.ttl},
		{"persist", 2, other, persist},
	})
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

func (s timeScale) origin(c *Client) int64 {
	if s.relative {
		return c.engine.now
	}
	return 0
}

// parse returns text in Unix milliseconds. It must be at least least.
func (s timeScale) parse(c *Client, command, text string, least int64) (int64, error) {
	n, err := parseInt(text)
	if err != nil {
		return 0, err
	}
	if n < least || n > (math.MaxInt64-max(s.origin(c), 0))/s.unit {
		return 0, errorf("invalid expire time in '%s' command", lower(command))
	}
	return s.origin(c) + n*s.unit, nil
}

func (s timeScale) expire(c *Client, args []string) error {
	var nx, xx, gt, lt bool
	opts := options(args[3:])
	if opts.flags(map[string]*bool{"nx": &nx, "xx": &xx, "gt": &gt, "lt": &lt}); opts.more() {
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

	e := c.find(args[1])
	ok := e != nil
	if ok && e.expires == noExpiry {
		ok = !xx && !gt
	} else if ok {
		ok = !nx && (!gt || at > e.expires) && (!lt || at < e.expires)
	}
	if ok {
		c.db.expireOrDelete(args[1], at)
	}
	c.out.Bool(ok)
	return nil
}

// expireOrDelete sets when an existing key expires, which may be already.
func (d *db) expireOrDelete(key string, at int64) {
	if at <= d.engine.now {
		d.delete(key)
	} else {
		d.expire(key, at)
	}
}

func (s timeScale) ttl(c *Client, args []string) error {
	switch e := c.find(args[1]); {
	case e == nil:
		c.out.Int(-2)
	case e.expires == noExpiry:
		c.out.Int(-1)
	default:
		left := e.expires - s.origin(c)
		c.out.Int(left/s.unit + left%s.unit*2/s.unit) // rounded, with no overflow
	}
	return nil
}

func persist(c *Client, args []string) error {
	c.out.Bool(c.db.persist(args[1]))
	return nil
}

func (d *db) persist(key string) bool {
	e := d.keys[key]
	if e == nil || e.expires == noExpiry {
		return false
	}
	d.expire(key, noExpiry)
	return true
}
