package commands

import (
	"strconv"

	"github.com/footfall/footfall/redistest/internal/session"
)

func serverCommands() []command {
	return []command{
		{"time", 1, 0, nil, serverTime},
		{"info", -1, 0, nil, info},
		{"role", 1, noScript, nil, role},
		{"wait", 3, blocking, nil, wait},
		{"waitaof", 4, blocking, nil, waitAOF},
		{"object", -2, 0, nil, nil},
		{"object|encoding", 3, readOnly | noTouch, keyRange(2, 2, 1), inspect(objectEncoding)},
		{"object|idletime", 3, readOnly | noTouch, keyRange(2, 2, 1), inspect(objectIdleTime)},
		{"object|refcount", 3, readOnly | noTouch, keyRange(2, 2, 1), inspect(objectRefCount)},
		{"object|freq", 3, readOnly | noTouch, keyRange(2, 2, 1), inspect(objectFreq)},
		{"memory", -2, 0, nil, nil},
		{"memory|usage", -3, readOnly | noTouch, keyRange(2, 2, 1), memoryUsage},
	}
}

func serverTime(c *client, _ []string) error {
	now := c.Server.Time()
	c.Out.Bulks([]string{strconv.FormatInt(now.Unix(), 10), strconv.Itoa(now.Nanosecond() / 1000)})
	return nil
}

// role answers as a replica that is in step, or as a master with no replica.
func role(c *client, _ []string) error {
	if c.Server.Master != "" {
		host, port := splitAddress(c.Server.Master)
		c.Out.Array(5)
		c.Out.Bulk("slave")
		c.Out.Bulk(host)
		c.Out.Int(port)
		c.Out.Bulk("connected")
		c.Out.Int(0)
		return nil
	}
	c.Out.Array(3)
	c.Out.Bulk("master")
	c.Out.Int(0)
	c.Out.Array(0)
	return nil
}

// wait waits in vain for any replica that it is asked for.
func wait(c *client, args []string) error {
	if c.Server.Master != "" {
		return errorf("WAIT cannot be used with replica instances. Please also note that since Redis 4.0 " +
			"if a replica is configured to be writable (which is not the default) writes to replicas are just local and are not propagated.")
	}
	replicas, err := parseInt(args[1])
	if err != nil {
		return err
	}
	timeout, err := parseTimeout(c, args[2])
	if err != nil {
		return err
	}
	if replicas <= 0 {
		c.Out.Int(0)
	} else {
		c.Sleep(timeout, func() { c.Out.Int(0) })
	}
	return nil
}

// waitAOF is wait for a server with no append-only file.
func waitAOF(c *client, args []string) error {
	local, err := parseInt(args[1])
	if err != nil {
		return err
	}
	if local != 0 && local != 1 {
		return errorf("value is out of range, value must between 0 and 1")
	}
	replicas, err := parseInt(args[2])
	if err != nil || replicas < 0 {
		return errorf("value is out of range, must be positive")
	}
	timeout, err := parseTimeout(c, args[3])
	if err != nil {
		return err
	}
	if c.Server.Master != "" {
		return errorf("WAITAOF cannot be used with replica instances. Please also note that writes to replicas are just local and are not propagated.")
	}
	if local == 1 {
		return errorf("WAITAOF cannot be used when numlocal is set but appendonly is disabled.")
	}
	reply := func() { replyEach(c, []int64{0, 0}, c.Out.Int) }
	if replicas == 0 {
		reply()
	} else {
		c.Sleep(timeout, reply)
	}
	return nil
}

// inspect returns a handler that describes the key args[2], if that exists.
func inspect(describe func(c *client, key string) error) session.Handler {
	return func(c *client, args []string) error {
		if !c.DB.Has(args[2]) {
			c.Out.Null()
			return nil
		}
		return describe(c, args[2])
	}
}

func objectEncoding(c *client, key string) error {
	c.Out.Bulk(c.DB.Get(key).Encoding())
	return nil
}

func objectIdleTime(c *client, key string) error {
	c.Out.Int(c.DB.Idle(key) / 1000)
	return nil
}

func objectRefCount(c *client, _ string) error {
	c.Out.Int(1)
	return nil
}

func objectFreq(*client, string) error {
	return errorf("An LFU maxmemory policy is not selected, access frequency not tracked. " +
		"Please note that when switching between policies at runtime LRU and LFU data will take some time to adjust.")
}

func memoryUsage(c *client, args []string) error {
	for opts := options(args[3:]); opts.more(); {
		if opts.name() != "samples" || !opts.more() {
			return errSyntax
		}
		samples, err := parseInt(opts.next())
		if err != nil {
			return err
		}
		if samples < 0 {
			return errSyntax
		}
	}
	return inspect(estimateMemory)(c, args)
}

// estimateMemory replies with a size that grows as Redis's does, but is not Redis's.
func estimateMemory(c *client, key string) error {
	const perKey, perItem = 24, 32 // bytes
	size := perKey + int64(len(key))
	switch v := c.DB.Get(key).(type) {
	case *str:
		size += v.len()
	case interface{ Len() int }:
		size += perItem * int64(v.Len())
	}
	c.Out.Int(size)
	return nil
}
