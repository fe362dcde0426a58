package engine

import (
	"fmt"
	"math"
	"strings"

	"github.com/footfall/footfall/internal/streamcore"
)

// A stream is a stream value.
type stream struct{ *streamcore.Stream }

func (stream) typeName() string { return "stream" }
func (s stream) clone() value   { return stream{s.Clone()} }

// stream returns the stream at key, or nil.
func (c *Client) stream(key string) (*streamcore.Stream, error) {
	s, err := lookup[stream](c, key)
	return s.Stream, err
}

// group returns a group of the stream at key, or nil if either is missing.
func (c *Client) group(key, name string) (*streamcore.Group, error) {
	s, err := c.stream(key)
	if s == nil {
		return nil, err
	}
	return s.Group(name), nil
}

// existingGroup is group, but a missing one is an error.
func (c *Client) existingGroup(key, name string) (*streamcore.Group, error) {
	g, err := c.group(key, name)
	if g == nil && err == nil {
		err = errNoKeyOrGroup(key, name)
	}
	return g, err
}

func errNoKeyOrGroup(key, group string) replyError {
	return replyError(fmt.Sprintf("NOGROUP No such key '%s' or consumer group '%s'", cString(key), cString(group)))
}

func errNoGroup(key, group string) error {
	return replyError(fmt.Sprintf("NOGROUP No such consumer group '%s' for key name '%s'", cString(group), cString(key)))
}

const errStreamID replyError = "ERR Invalid stream ID specified as stream command argument"

// parseID parses an ID like 5-1, or 5 for 5-0.
func parseID(s string) (streamcore.ID, error) { return parseIDWith(s, 0) }

func parseIDWith(s string, missingSeq uint64) (streamcore.ID, error) {
	msText, seqText, hasSeq := strings.Cut(cString(s), "-")
	ms, ok := parseUint(msText)
	seq := missingSeq
	if ok && hasSeq {
		seq, ok = parseUint(seqText)
	}
	if !ok || len(s) > 127 {
		return streamcore.ID{}, errStreamID
	}
	return streamcore.ID{Ms: ms, Seq: seq}, nil
}

func parseIDs(args []string) (ids []streamcore.ID, err error) {
	ids = make([]streamcore.ID, len(args))
	for i, arg := range args {
		if ids[i], err = parseID(arg); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// parseLooseID is parseIDWith, and also takes "-" and "+".
func parseLooseID(s string, missingSeq uint64) (streamcore.ID, error) {
	switch cString(s) {
	case "-":
		return streamcore.ID{}, nil
	case "+":
		return streamcore.MaxID, nil
	}
	return parseIDWith(s, missingSeq)
}

// An intervalEnd is one end of a range of IDs.
type intervalEnd struct {
	name       string
	missingSeq uint64
	inward     func(streamcore.ID) (streamcore.ID, bool)
}

var (
	lowEnd  = intervalEnd{"start", 0, streamcore.ID.Next}
	highEnd = intervalEnd{"end", math.MaxUint64, streamcore.ID.Prev}
)

// parse returns the outermost ID that the end includes.
func (e intervalEnd) parse(s string) (streamcore.ID, error) {
	text, exclusive := strings.CutPrefix(s, "(")
	if !exclusive {
		return parseLooseID(s, e.missingSeq)
	}
	id, err := parseIDWith(text, e.missingSeq)
	if err != nil {
		return id, err
	}
	id, ok := e.inward(id)
	if !ok {
		return id, errorf("invalid %s ID for the interval", e.name)
	}
	return id, nil
}

func parseInterval(startText, endText string) (start, end streamcore.ID, err error) {
	if start, err = lowEnd.parse(startText); err == nil {
		end, err = highEnd.parse(endText)
	}
	return start, end, err
}

var policies = map[string]streamcore.Policy{"keepref": streamcore.KeepRef, "delref": streamcore.DelRef, "acked": streamcore.Acked}

func (c *Client) replyID(id streamcore.ID) {
	var buf [41]byte
	c.out.Bytes(id.AppendTo(buf[:0]))
}

func (c *Client) replyEntry(e streamcore.Entry) {
	c.out.Array(2)
	if c.replyID(e.ID); e.Fields == nil {
		c.out.NullArray()
	} else {
		c.out.Bulks(e.Fields)
	}
}

func (c *Client) replyEntries(entries []streamcore.Entry) { replyEach(c, entries, c.replyEntry) }

// replyEach writes an array of items.
func replyEach[T any](c *Client, items []T, reply func(T)) {
	c.out.Array(len(items))
	for _, item := range items {
		reply(item)
	}
}
