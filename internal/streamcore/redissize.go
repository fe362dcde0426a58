package streamcore

import "strconv"

// Nodes end where Redis's do with its default settings, because "~" trimming
// removes whole nodes and so shows where they end. Redis measures a node in its
// own encoding, whose costs this file adds up.
const (
	redisNodeEntries = 100
	redisNodeSize    = 4096
)

// full reports whether an entry with these fields starts a new node after n.
func (n *node) full(fields []string) bool {
	size := int(n.redisSize)
	for _, f := range fields {
		size += len(f)
	}
	return n.count == redisNodeEntries || size >= redisNodeSize
}

// charge adds the cost of the entry just appended to n.
func (n *node) charge(id ID, fields []string, withNames bool) {
	pairs := int64(len(fields) / 2)
	size := int(n.redisSize) + 2 + intCost(int64(id.Ms-n.first.Ms)) + intCost(int64(id.Seq-n.first.Seq))
	for i := 1; i < len(fields); i += 2 {
		size += textCost(fields[i])
	}
	if n.count == 1 {
		size += 13
	}
	if n.count == 1 || withNames {
		size += intCost(pairs)
		for i := 0; i < len(fields); i += 2 {
			size += textCost(fields[i])
		}
	}
	if withNames {
		size += intCost(2*pairs + 4)
	} else {
		size += intCost(pairs + 3)
	}
	n.redisSize = uint16(min(size, redisNodeSize))
}

func intCost(v int64) int {
	switch magnitude := v ^ v>>63; {
	case uint64(v) < 1<<7:
		return 2
	case magnitude < 1<<12:
		return 3
	case magnitude < 1<<15:
		return 4
	case magnitude < 1<<23:
		return 5
	case magnitude < 1<<31:
		return 6
	}
	return 10
}

// textCost is too low from 4096 bytes up, where the node is full anyway.
func textCost(s string) int {
	if v, ok := canonicalInt(s); ok {
		return intCost(v)
	}
	switch {
	case len(s) <= 63:
		return len(s) + 2
	case len(s) <= 125:
		return len(s) + 3
	}
	return len(s) + 4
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
