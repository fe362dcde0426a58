package streamcore

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
)

// An ID names an entry: a time in milliseconds and a sequence number.
type ID struct{ Ms, Seq uint64 }

// MaxID is the greatest ID, which Redis writes as "+".
var MaxID = ID{math.MaxUint64, math.MaxUint64}

// maxIDText is the longest ID that Redis parses, leading zeros included.
const maxIDText = 127

// ParseID parses "ms-seq", or "ms", which takes missingSeq.
func ParseID(s string, missingSeq uint64) (ID, bool) {
	if len(s) > maxIDText {
		return ID{}, false
	}
	return parseID(s, missingSeq, parseDecimal)
}

// ParseIDAsRedis is [ParseID] with the leniency of C: the text ends at a NUL,
// and parseUint reads each number.
func ParseIDAsRedis(s string, missingSeq uint64, parseUint func(string) (uint64, bool)) (ID, bool) {
	if len(s) > maxIDText {
		return ID{}, false
	}
	s, _, _ = strings.Cut(s, "\x00")
	return parseID(s, missingSeq, parseUint)
}

func parseID(s string, missingSeq uint64, parseUint func(string) (uint64, bool)) (ID, bool) {
	msText, seqText, hasSeq := strings.Cut(s, "-")
	ms, ok := parseUint(msText)
	seq := missingSeq
	if ok && hasSeq {
		seq, ok = parseUint(seqText)
	}
	if !ok {
		return ID{}, false
	}
	return ID{ms, seq}, true
}

func parseDecimal(s string) (uint64, bool) {
	n, err := strconv.ParseUint(strings.TrimPrefix(s, "+"), 10, 64)
	return n, err == nil
}

// AppendTo appends "ms-seq" to b.
func (id ID) AppendTo(b []byte) []byte {
	b = strconv.AppendUint(b, id.Ms, 10)
	b = append(b, '-')
	return strconv.AppendUint(b, id.Seq, 10)
}

// String returns "ms-seq".
func (id ID) String() string {
	const longest = len("18446744073709551615-18446744073709551615")
	return string(id.AppendTo(make([]byte, 0, longest)))
}

// Less reports whether id comes before other.
func (id ID) Less(other ID) bool {
	return id.Ms < other.Ms || id.Ms == other.Ms && id.Seq < other.Seq
}

// Compare returns -1, 0 or 1 as id is before, equal to or after other.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Ms, other.Ms), cmp.Compare(id.Seq, other.Seq))
}

// Next returns the ID after id. MaxID has none.
func (id ID) Next() (ID, bool) {
	switch {
	case id == MaxID:
		return id, false
	case id.Seq == math.MaxUint64:
		return ID{id.Ms + 1, 0}, true
	}
	return ID{id.Ms, id.Seq + 1}, true
}

// Prev returns the ID before id. 0-0 has none.
func (id ID) Prev() (ID, bool) {
	switch {
	case id == ID{}:
		return id, false
	case id.Seq == 0:
		return ID{id.Ms - 1, math.MaxUint64}, true
	}
	return ID{id.Ms, id.Seq - 1}, true
}

// A NewID is XADD's ID argument. The zero NewID is "*".
type NewID struct {
	ID
	HasMs, HasSeq bool // HasMs alone is "ms-*"
}

// String returns XADD's argument: "*", "ms-*" or "ms-seq".
func (n NewID) String() string {
	switch {
	case n.HasSeq:
		return n.ID.String()
	case n.HasMs:
		return strconv.FormatUint(n.Ms, 10) + "-*"
	}
	return "*"
}

// Why an ID cannot be added or set, one for each of Redis's replies.
var (
	ErrZeroID    = errors.New("0-0 cannot be added")
	ErrNotAbove  = errors.New("not above the last ID")
	ErrExhausted = errors.New("the last possible ID is used")

	ErrBelowGivenDeleted = errors.New("below the given greatest deleted ID")
	ErrBelowDeleted      = errors.New("below the greatest deleted ID")
	ErrBelowTop          = errors.New("below the last entry")
	ErrFewAdded          = errors.New("fewer entries added than the stream holds")
)

// Resolve returns the ID that XADD would give an entry. It changes nothing.
func (s *Stream) Resolve(n NewID, now int64) (ID, error) { return n.After(s.last, now) }

// After is [Stream.Resolve] for a stream whose last ID is last.
func (n NewID) After(last ID, now int64) (ID, error) {
	next, ok := last.Next()
	switch {
	case n.HasSeq && n.ID == ID{}:
		return ID{}, ErrZeroID
	case !ok:
		return ID{}, ErrExhausted
	case !n.HasMs:
		if ms := uint64(max(now, 0)); ms > last.Ms {
			return ID{ms, 0}, nil
		}
		return next, nil
	case !n.HasSeq && n.Ms == next.Ms:
		return next, nil
	case !n.HasSeq:
		n.Seq = 0
	}
	if n.Less(next) {
		return ID{}, ErrNotAbove
	}
	return n.ID, nil
}
