package commands

import (
	"math"
	"slices"
	"strings"

	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/redistest/internal/session"
)

func xreadCommands() []command {
	return []command{
		{"xlen", 2, readOnly, firstKey, xlen},
		{"xrange", -4, readOnly, firstKey, xrange},
		{"xrevrange", -4, readOnly, firstKey, xrevrange},
		{"xread", -4, readOnly | blocking, streamKeys, xread},
		{"xreadgroup", -7, write | blocking, streamKeys, xreadgroup},
	}
}

func xlen(c *client, args []string) error {
	switch s, err := findStream(c, args[1]); {
	case err != nil:
		return err
	case s == nil:
		c.Out.Int(0)
	default:
		c.Out.Count(s.Len())
	}
	return nil
}

func xrange(c *client, args []string) error {
	return replyRange(c, args, args[2], args[3], (*streamcore.Stream).Range)
}

func xrevrange(c *client, args []string) error {
	return replyRange(c, args, args[3], args[2], func(s *streamcore.Stream, start, end streamcore.ID, count int) []streamcore.Entry {
		return s.RevRange(end, start, count)
	})
}

// A rangeReader returns up to count of the entries between two IDs, in its own order.
type rangeReader func(s *streamcore.Stream, start, end streamcore.ID, count int) []streamcore.Entry

func replyRange(c *client, args []string, low, high string, read rangeReader) error {
	start, end, err := parseInterval(low, high)
	if err != nil {
		return err
	}
	limit := int64(math.MaxInt64)
	for opts := options(args[4:]); opts.more(); {
		if opts.name() != "count" || !opts.more() {
			return errSyntax
		}
		limit, err = parseInt(opts.next())
		if err != nil {
			return err
		}
	}
	switch s, err := findStream(c, args[1]); {
	case err != nil:
		return err
	case s == nil:
		c.Out.Array(0)
	case limit <= 0:
		c.Out.NullArray()
	default:
		replyEntries(c, read(s, start, end, toInt(limit)))
	}
	return nil
}

// A streamRead is one XREAD or XREADGROUP.
type streamRead struct {
	grouped         bool
	group, consumer string
	noAck           bool
	claims          bool  // CLAIM was given,
	minIdle         int64 // with this
	count           int   // zero: no limit
	timeout         int64 // milliseconds; negative: do not block
	keys, ids       []string
	after           []streamcore.ID // where the ids lead; for a group, MaxID asks for new entries
}

func xread(c *client, args []string) error { return (&streamRead{timeout: -1}).run(c, args) }

func xreadgroup(c *client, args []string) error {
	return (&streamRead{grouped: true, timeout: -1}).run(c, args)
}

func (r *streamRead) run(c *client, args []string) error {
	streams, err := r.parseOptions(c, args[1:])
	if err != nil {
		return err
	}
	r.keys, r.ids = streams[:len(streams)/2], streams[len(streams)/2:]
	if err := r.locate(c); err != nil {
		return err
	}
	switch {
	case r.serve(c):
	case r.timeout < 0:
		c.Out.NullArray()
	default:
		r.keys, r.ids = slices.Clone(r.keys), slices.Clone(r.ids) // they outlive args
		for i, id := range r.ids {
			if cString(id) == "$" { // it is fixed now, whereas "+" is looked up again
				r.ids[i] = r.after[i].String()
			}
		}
		c.Block(r.keys, r.timeout, func(key string) session.Retry { return r.retry(c, key) })
		if r.claims {
			c.Poll(func() bool { return r.canClaim(c) })
		}
	}
	return nil
}

// locate checks the keys, and finds where to start in each.
func (r *streamRead) locate(c *client) error {
	r.after = r.after[:0]
	for i, key := range r.keys {
		after, err := r.parseStart(c, key, r.ids[i])
		if err != nil {
			return err
		}
		r.after = append(r.after, after)
	}
	return nil
}

// parseOptions returns the arguments after STREAMS.
func (r *streamRead) parseOptions(c *client, opts options) (streams []string, err error) {
	hasGroup := false
	for err == nil && streams == nil {
		if !opts.more() {
			return nil, errSyntax
		}
		switch name := opts.name(); {
		case !r.grouped && (name == "noack" || name == "claim" && opts.more() || name == "group" && len(opts) >= 2):
			err = errorf("The %s option is only supported by XREADGROUP. You called XREAD instead.", strings.ToUpper(name))
		case name == "claim" && opts.more():
			r.claims = true
			r.minIdle, err = parseMinIdle(opts.next())
		case name == "noack":
			r.noAck = true
		case name == "group" && len(opts) >= 2:
			r.group, r.consumer, hasGroup = opts.next(), opts.next(), true
		case name == "count" && opts.more():
			var n int64
			n, err = parseInt(opts.next())
			r.count = toInt(max(n, 0))
		case name == "block" && opts.more():
			r.timeout, err = parseTimeout(c, opts.next())
		case name == "streams" && opts.more():
			streams = opts
		default:
			err = errSyntax
		}
	}
	const unbalanced = "Unbalanced '%s' list of streams: for each stream key an ID%s must be specified."
	switch {
	case err != nil:
		return nil, err
	case len(streams)%2 != 0 && r.grouped:
		return nil, errorf(unbalanced, "xreadgroup", " or '>'")
	case len(streams)%2 != 0:
		return nil, errorf(unbalanced, "xread", ", '+', or '$'")
	case r.grouped && !hasGroup:
		return nil, errorf("Missing GROUP option for XREADGROUP")
	}
	return streams, nil
}

// streamKeys returns the keys of an XREAD, whose options may have bad values.
func streamKeys(args []string) []string {
	for opts := options(args[1:]); opts.more(); {
		switch name := opts.name(); {
		case name == "streams" && len(opts)%2 == 0:
			return opts[:len(opts)/2]
		case (name == "count" || name == "block" || name == "claim") && opts.more():
			opts.next()
		case name == "group" && len(opts) >= 2:
			opts.take(2)
		case name == "noack":
		default:
			return nil
		}
	}
	return nil
}

func parseTimeout(c *client, s string) (int64, error) {
	timeout, err := parseIntOr(s, "ERR timeout is not an integer or out of range")
	switch {
	case timeout < 0:
		err = errorf("timeout is negative")
	case timeout > math.MaxInt64-max(c.Now(), 0):
		err = errorf("timeout is out of range")
	}
	return timeout, err
}

// parseStart returns the ID after which to read the stream at key.
func (r *streamRead) parseStart(c *client, key, text string) (id streamcore.ID, err error) {
	s, err := findStream(c, key)
	switch mark := cString(text); {
	case err != nil:
		return id, err
	case r.grouped && (s == nil || s.Group(r.group) == nil):
		return id, errNoKeyOrGroup(key, r.group) + " in XREADGROUP with GROUP option"
	case mark == ">" && r.grouped:
		return streamcore.MaxID, nil
	case mark == ">":
		return id, errorf("The > ID can be specified only when calling XREADGROUP using the GROUP <group> <consumer> option.")
	case mark != "$" && mark != "+":
		return parseID(text)
	case r.grouped:
		return id, errorf("The %[1]s ID is meaningless in the context of XREADGROUP: you want to read the history of this consumer "+
			"by specifying a proper ID, or use the > ID to get new messages. The %[1]s ID would just return an empty result set.", mark)
	case s == nil:
		return id, nil
	case mark == "$":
		return s.LastID(), nil
	}
	if last := s.RevRange(streamcore.MaxID, streamcore.ID{}, 1); len(last) > 0 {
		id, _ = last[0].ID.Prev() // no entry has the ID 0-0
	}
	return id, nil
}

// retry runs a blocked read again. Only a group read minds if the signalled key
// has gone or changed type.
func (r *streamRead) retry(c *client, key string) session.Retry {
	if s, _ := findStream(c, key); s == nil && !r.grouped {
		return session.Ignored
	}
	if err := r.locate(c); err != nil {
		c.Out.Error(err.Error())
	} else if !r.serve(c) {
		return session.Requeued
	}
	return session.Answered
}
