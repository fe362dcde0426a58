package fleets

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/snapshot"
)

// A State is what a home keeps of a member.
type State struct {
	Member   string
	Score    uint64          // of its position
	Zones    []string        // that it is in, in order of name
	Deadline engine.Deadline // when it goes silent
	Taken    int64           // when its fix was taken, in Unix milliseconds, or [Unknown]
	Attrs    attrs.Packed    // only where a comment says so
}

// Unknown is the Taken of a state that a release saved with no such time. Every fix is newer.
const Unknown = math.MinInt64

// IsSilent reports whether s's deadline has come.
func (s *State) IsSilent(now engine.Deadline) bool { return s.Deadline <= now }

// appendCore appends the parts of a state that every release has saved.
func appendCore(b []byte, s *State) []byte {
	b = snapshot.AppendText(b, s.Member)
	b = binary.AppendUvarint(b, s.Score)
	b = binary.AppendVarint(b, int64(s.Deadline))
	b = binary.AppendUvarint(b, uint64(len(s.Zones)))
	for _, name := range s.Zones {
		b = snapshot.AppendText(b, name)
	}
	return b
}

// readCore undoes appendCore. If known is not nil, it collects the names of zones, for the
// states to share.
func readCore(r *snapshot.Reader, known map[string]string) State {
	s := State{Member: r.Text(), Score: indexes.ReadScore(r), Deadline: engine.Deadline(r.Varint()), Taken: Unknown}
	n := r.Count(1)
	s.Zones = slices.Grow(s.Zones, n)
	for range n {
		text := r.Bytes()
		name, isKnown := known[string(text)]
		if !isKnown {
			name = string(text)
		}
		if !isKnown && known != nil {
			known[name] = name
		}
		s.Zones = append(s.Zones, name)
	}
	if !slices.IsSorted(s.Zones) {
		r.Failf("the zones of member %.100q are not in order", s.Member)
	}
	return s
}

// appendState appends the whole of s.
func appendState(b []byte, s *State) []byte {
	b = binary.AppendVarint(appendCore(b, s), s.Taken)
	return snapshot.AppendText(b, string(s.Attrs))
}

func readState(r *snapshot.Reader, known map[string]string) State {
	s := readCore(r, known)
	s.Taken, s.Attrs = r.Varint(), indexes.ReadAttrs(r)
	return s
}

var framedState = snapshot.Format{Name: "fleet.State", Magic: "FFFS", Version: 1}

// AppendFramed appends s as the release kept it, in Redis and in records: with a checksum,
// and with neither Taken nor Attrs.
func AppendFramed(b []byte, s *State) []byte {
	return framedState.Append(b, func(b []byte) []byte { return appendCore(b, s) })
}

// ParseFramed undoes [AppendFramed]. Taken is [Unknown].
func ParseFramed(data []byte) (s State, err error) {
	if err := framedState.Decode(data, func(r *snapshot.Reader) { s = readCore(r, nil) }); err != nil {
		return State{}, err
	}
	return s, nil
}
