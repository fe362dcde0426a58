package streamcore

import (
	"cmp"
	"strconv"
)

// Nodes end where Redis's do with its default settings, because "~" trimming
// removes whole nodes and so shows where they end. Redis measures a node in its
// own encoding, whose costs this file adds up.
const (
	redisNodeEntries = 100
	redisNodeSize    = 4096
)

// The parts of a node that are not its entries' IDs and fields.
const (
	nodeOverhead = 13 // once, before the first entry's names
	flagsCost    = 2  // in each entry

	// An entry ends with the number of its items: its values, its flags and the
	// two parts of its ID; and if it has names, those and their count.
	fixedItems = 3
)

// The costs of an integer, by the bits that it needs.
const (
	costUint7 = 2
	costInt13 = 3
	costInt16 = 4
	costInt24 = 5
	costInt32 = 6
	costInt64 = 10
)

// A text costs its length, and an overhead that depends on that.
const (
	shortText  = 63
	mediumText = 125

	shortOverhead  = 2
	mediumOverhead = 3
	longOverhead   = 4
)

// MaxNodeEntries is the most entries that a node can hold.
const MaxNodeEntries = redisNodeEntries

// LimitNodes is stream-node-max-entries, from 1 to [MaxNodeEntries], for the
// entries appended next. The limit is not saved.
func (s *Stream) LimitNodes(entries uint8) { s.nodeEntries = entries }

// full reports whether an entry with these fields starts a new node after n.
func (s *Stream) full(n *node, fields []string) bool {
	size := int(n.redisSize)
	for _, f := range fields {
		size += len(f)
	}
	return n.count >= cmp.Or(s.nodeEntries, redisNodeEntries) || size >= redisNodeSize
}

// charge adds the cost of the entry just appended to n.
func (n *node) charge(id ID, fields []string, withNames bool) {
	pairs := int64(len(fields) / 2)
	isFirst := n.count == 1

	size := int(n.redisSize) + flagsCost
	size += intCost(int64(id.Ms - n.first.Ms))
	size += intCost(int64(id.Seq - n.first.Seq))
	for i := 1; i < len(fields); i += 2 {
		size += textCost(fields[i])
	}
	if isFirst {
		size += nodeOverhead
	}
	if isFirst || withNames {
		size += intCost(pairs)
		for i := 0; i < len(fields); i += 2 {
			size += textCost(fields[i])
		}
	}
	items := pairs + fixedItems
	if withNames {
		items += pairs + 1
	}
	size += intCost(items)
	n.redisSize = uint16(min(size, redisNodeSize))
}

func intCost(v int64) int {
	magnitude := v
	if v < 0 {
		magnitude = ^v // as many bits as v needs, less its sign
	}
	switch {
	case 0 <= v && v < 1<<7:
		return costUint7
	case magnitude < 1<<(13-1):
		return costInt13
	case magnitude < 1<<(16-1):
		return costInt16
	case magnitude < 1<<(24-1):
		return costInt24
	case magnitude < 1<<(32-1):
		return costInt32
	}
	return costInt64
}

// textCost is too low from 4096 bytes up, where the node is full anyway.
func textCost(s string) int {
	if v, ok := canonicalInt(s); ok {
		return intCost(v)
	}
	switch {
	case len(s) <= shortText:
		return len(s) + shortOverhead
	case len(s) <= mediumText:
		return len(s) + mediumOverhead
	}
	return len(s) + longOverhead
}

// canonicalInt parses s if it is exactly how an int64 prints. It is on the path
// of every XADD, where a failing strconv.ParseInt would allocate its error.
func canonicalInt(s string) (v int64, ok bool) {
	digits, sign := s, int64(1)
	if s != "" && s[0] == '-' {
		digits, sign = s[1:], -1
	}
	const maxDigits = 19
	if digits == "" || len(digits) > maxDigits || digits[0] == '0' {
		return 0, s == "0"
	}
	for i := range len(digits) {
		d := digits[i] - '0'
		if d > 9 {
			return 0, false
		}
		v = v*10 + int64(d)
	}
	if len(digits) == maxDigits { // it may have overflowed
		v, err := strconv.ParseInt(s, 10, 64)
		return v, err == nil
	}
	return sign * v, true
}
