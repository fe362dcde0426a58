package engine

import "github.com/footfall/footfall/internal/streamcore"

func init() {
	register([]command{
		{"xdel", -3, other, xdel},
		{"xdelex", -5, other, xdelex},
		{"xack", -4, other, xack},
		{"xackdel", -6, other, xackdel},
	})
}

// countIDs replies with how many of some IDs apply succeeds on. Redis reads no
// ID unless the stream or group exists.
func (c *Client) countIDs(exists bool, args []string, apply func(streamcore.ID) bool) error {
	if !exists {
		args = nil
	}
	ids, err := parseIDs(args)
	if err == nil {
		c.out.Count(count(ids, apply))
	}
	return err
}

func xdel(c *Client, args []string) error {
	s, err := c.stream(args[1])
	if err != nil {
		return err
	}
	return c.countIDs(s != nil, args[2:], func(id streamcore.ID) bool {
		deleted := s.Delete(id, streamcore.KeepRef) == streamcore.Deleted
		if deleted {
			c.db.touch(args[1])
		}
		return deleted
	})
}

func xack(c *Client, args []string) error {
	g, err := c.group(args[1], args[2])
	if err != nil {
		return err
	}
	return c.countIDs(g != nil, args[3:], g.Ack)
}

func xdelex(c *Client, args []string) error {
	s, err := c.stream(args[1])
	if err != nil {
		return err
	}
	return c.deleteEach(args[1], s != nil, args[2:], s.Delete)
}

func xackdel(c *Client, args []string) error {
	g, err := c.group(args[1], args[2])
	if err != nil {
		return err
	}
	return c.deleteEach(args[1], g != nil, args[3:], g.AckDelete)
}

// deleteEach replies with the outcome of apply for each ID that opts list.
func (c *Client) deleteEach(key string, exists bool, opts options, apply func(streamcore.ID, streamcore.Policy) streamcore.Outcome) error {
	policy, texts, err := parseDeletion(opts)
	if err != nil {
		return err
	}
	if !exists {
		replyEach(c, texts, func(string) { c.out.Int(int64(streamcore.NotFound)) })
		return nil
	}
	ids, err := parseIDs(texts)
	if err != nil {
		return err
	}
	s, _ := c.stream(key) // the caller has found it
	before := s.Len()
	replyEach(c, ids, func(id streamcore.ID) { c.out.Int(int64(apply(id, policy))) })
	if s.Len() < before {
		c.db.touch(key)
	}
	return nil
}

func parseDeletion(opts options) (policy streamcore.Policy, ids []string, err error) {
	for hasPolicy := false; opts.more(); {
		name := opts.name()
		switch p, isPolicy := policies[name]; {
		case isPolicy && !hasPolicy:
			policy, hasPolicy = p, true
		case name == "ids" && opts.more():
			n, err := parseInt(opts.next())
			if err != nil || n < 1 {
				return 0, nil, errorf("Number of IDs must be a positive integer")
			}
			if n > int64(len(opts)) {
				return 0, nil, errorf("The `numids` parameter must match the number of arguments")
			}
			ids = opts.take(int(n))
		default:
			return 0, nil, errSyntax
		}
	}
	if ids == nil {
		return 0, nil, errorf("IDS option is required")
	}
	return policy, ids, nil
}
