package miniredis

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/footfall/footfall/redistest/internal/session"
)

// T is the part of [testing.TB] that the Check methods need.
type T interface {
	Helper()
	Errorf(string, ...any)
}

// CheckGet fails the test unless key is a string with the expected value.
func (m *Miniredis) CheckGet(t T, key, expected string) {
	t.Helper()
	got, err := m.Get(key)
	check(t, key, []string{got}, []string{expected}, err)
}

// CheckList fails the test unless key is a list of the expected items.
func (m *Miniredis) CheckList(t T, key string, expected ...string) {
	t.Helper()
	got, err := m.List(key)
	check(t, key, got, expected, err)
}

// CheckSet fails the test unless key is a set of the expected members, in any order.
func (m *Miniredis) CheckSet(t T, key string, expected ...string) {
	t.Helper()
	got, err := m.Members(key)
	check(t, key, got, slices.Sorted(slices.Values(expected)), err)
}

func check(t T, key string, got, want []string, err error) {
	t.Helper()
	if err != nil {
		t.Errorf("key %q: %v", key, err)
	} else if !slices.Equal(got, want) {
		t.Errorf("key %q holds %q, want %q", key, got, want)
	}
}

// DumpMaxLineLen is the length at which [Miniredis.Dump] cuts a value short.
var DumpMaxLineLen = 60

// Dump returns the selected database as text, for debugging.
func (m *Miniredis) Dump() string {
	var text strings.Builder
	_ = m.step(func(c *session.Client) error { // a missing database has no key
		for _, key := range slices.Sorted(c.DB.Keys()) {
			text.WriteString("- " + key + "\n")
			for _, line := range describe(c, key) {
				text.WriteString("   " + line + "\n")
			}
		}
		return nil
	})
	return text.String()
}

// describe returns the lines of Dump for a key's value.
func describe(c *session.Client, key string) (lines []string) {
	switch c.Ask("TYPE", key).Text {
	case "string":
		return quoteEach(c.Ask("GET", key).Text)
	case "list":
		return quoteEach(textsOf(c.Ask("LRANGE", key, "0", "-1"))...)
	case "set":
		return quoteEach(slices.Sorted(slices.Values(textsOf(c.Ask("SMEMBERS", key))))...)
	case "hash":
		for _, field := range slices.Sorted(slices.Values(textsOf(c.Ask("HKEYS", key)))) {
			lines = append(lines, field+": "+quote(c.Ask("HGET", key, field).Text))
		}
	case "zset":
		for pair := range slices.Chunk(c.Ask("ZRANGE", key, "0", "-1", "WITHSCORES").Items, 2) {
			lines = append(lines, fmt.Sprintf("%f: %s", floatOf(pair[1]), quote(pair[0].Text)))
		}
	case "stream":
		for _, entry := range entriesOf(c.Ask("XRANGE", key, "-", "+")) {
			lines = append(lines, entry.ID)
			for pair := range slices.Chunk(entry.Values, 2) {
				lines = append(lines, "   "+quote(pair[0])+": "+quote(pair[1]))
			}
		}
	}
	return lines
}

func quoteEach(values ...string) []string {
	for i, value := range values {
		values[i] = quote(value)
	}
	return values
}

func quote(value string) string {
	if len(value) <= DumpMaxLineLen {
		return strconv.Quote(value)
	}
	length := fmt.Sprintf("...(%d)", len(value))
	return strconv.Quote(value[:max(DumpMaxLineLen-len(length), 0)]) + length
}
