package commands

import (
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

func xdelCommands() []command {
	return []command{
		{"xdel", -3, write, firstKey, xdel},
		{"xdelex", -5, write, firstKey, xdelex},
		{"xack", -4, write, firstKey, xack},
		{"xackdel", -6, write, firstKey, xackdel},
	}
}

// countIDs replies with how many of some IDs apply succeeds on, and returns that.
// Redis reads no ID unless the stream or group exists.
func countIDs(c *client, exists bool, args []string, apply func(streamcore.ID) bool) (int, error) {
	if !exists {
		args = nil
	}
	ids, err := parseIDs(args)
	if err != nil {
		return 0, err
	}
	n := count(ids, apply)
	c.Out.Count(n)
	return n, nil
}

func xdel(c *client, args []string) error {
	s, err := findStream(c, args[1])
	if err != nil {
		return err
	}
	deleted, err := countIDs(c, s != nil, args[2:], func(id streamcore.ID) bool {
		return s.Delete(id, streamcore.KeepRef) == streamcore.Deleted
	})
	if deleted > 0 {
		c.DB.Changed(args[1], keyspace.Stream.Event("xdel").Counting(deleted))
	}
	return err
}

func xack(c *client, args []string) error {
	g, err := findGroup(c, args[1], args[2])
	if err != nil {
		return err
	}
	acked, err := countIDs(c, g != nil, args[3:], g.Ack)
	c.Server.Changes += int64(acked)
	return err
}

func xdelex(c *client, args []string) error {
	s, err := findStream(c, args[1])
	if err != nil {
		return err
	}
	return deleteEach(c, args[1], s != nil, args[2:], s.Delete)
}

func xackdel(c *client, args []string) error {
	g, err := findGroup(c, args[1], args[2])
	if err != nil {
		return err
	}
	return deleteEach(c, args[1], g != nil, args[3:], g.AckDelete)
}

// deleteEach replies with the outcome of apply for each ID that opts list.
func deleteEach(c *client, key string, exists bool, opts options, apply func(streamcore.ID, streamcore.Policy) streamcore.Outcome) error {
	policy, texts, err := parseDeletion(opts)
	if err != nil {
		return err
	}
	if !exists {
		replyEach(c, texts, func(string) { c.Out.Int(int64(streamcore.NotFound)) })
		return nil
	}
	ids, err := parseIDs(texts)
	if err != nil {
		return err
	}
	s, _ := findStream(c, key) // the caller has found it
	before := s.Len()
	replyEach(c, ids, func(id streamcore.ID) { c.Out.Int(int64(apply(id, policy))) })
	if s.Len() < before {
		c.DB.Changed(key, keyspace.Stream.Event("xdel"))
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
