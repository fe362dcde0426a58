package commands

import (
	"fmt"
	"math"
	"strings"

	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

// A stream is a stream value.
type stream struct{ *streamcore.Stream }

func (stream) Type() string            { return "stream" }
func (stream) Encoding() string        { return "stream" }
func (s stream) Clone() keyspace.Value { return stream{s.Stream.Clone()} }

// findStream returns the stream at key, or nil.
func findStream(c *client, key string) (*streamcore.Stream, error) {
	s, err := lookup[stream](c, key)
	return s.Stream, err
}

// findGroup returns a group of the stream at key, or nil if either is missing.
func findGroup(c *client, key, name string) (*streamcore.Group, error) {
	s, err := findStream(c, key)
	if s == nil {
		return nil, err
	}
	return s.Group(name), nil
}

// existingGroup is findGroup, but a missing one is an error.
func existingGroup(c *client, key, name string) (*streamcore.Group, error) {
	g, err := findGroup(c, key, name)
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
	id, ok := streamcore.ParseIDAsRedis(s, missingSeq, parseUint)
	if !ok {
		return streamcore.ID{}, errStreamID
	}
	return id, nil
}

func parseIDs(args []string) (ids []streamcore.ID, err error) {
	ids = make([]streamcore.ID, len(args))
	for i, arg := range args {
		ids[i], err = parseID(arg)
		if err != nil {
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
	start, err = lowEnd.parse(startText)
	if err == nil {
		end, err = highEnd.parse(endText)
	}
	return start, end, err
}

var policies = map[string]streamcore.Policy{"keepref": streamcore.KeepRef, "delref": streamcore.DelRef, "acked": streamcore.Acked}

func replyID(c *client, id streamcore.ID) {
	var buf [41]byte
	c.Out.Bytes(id.AppendTo(buf[:0]))
}

func replyEntry(c *client, e streamcore.Entry) {
	c.Out.Array(2)
	replyID(c, e.ID)
	if e.Fields == nil {
		c.Out.NullArray()
	} else {
		c.Out.Bulks(e.Fields)
	}
}

func replyEntries(c *client, entries []streamcore.Entry) {
	replyEach(c, entries, func(e streamcore.Entry) { replyEntry(c, e) })
}

// replyEach writes an array of items.
func replyEach[T any](c *client, items []T, reply func(T)) {
	c.Out.Array(len(items))
	for _, item := range items {
		reply(item)
	}
}
