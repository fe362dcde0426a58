package stream

import (
	"fmt"

	"github.com/footfall/footfall/internal/streamcore"
)

// A Policy says what removing an entry does about the groups that refer to it.
type Policy int

// The policies.
const (
	KeepRef Policy = iota // KEEPREF: it stays pending wherever it is
	DelRef                // DELREF: it stops being pending
	Acked                 // ACKED: it is removed only if every group has read it and none has it pending
)

func (p Policy) core() (streamcore.Policy, error) {
	if p < KeepRef || p > Acked {
		return 0, fmt.Errorf("stream: %w: policy %d", ErrOption, p)
	}
	return streamcore.Policy(p), nil
}

// An Outcome is what became of one ID. Its values are Redis's replies.
type Outcome int

// The outcomes.
const (
	NotFound Outcome = -1
	Deleted  Outcome = 1
	Held     Outcome = 2 // by [Acked]
)

// String returns "not found", "deleted" or "held".
func (o Outcome) String() string {
	switch o {
	case NotFound:
		return "not found"
	case Deleted:
		return "deleted"
	case Held:
		return "held"
	}
	return fmt.Sprintf("Outcome(%d)", int(o))
}

// A Threshold says which entries trimming keeps. The zero Threshold keeps all.
type Threshold struct {
	strategy streamcore.Strategy
	maxLen   int64
	minID    streamcore.ID
}

// MaxLen keeps the newest n entries. It is MAXLEN.
func MaxLen(n int) Threshold { return Threshold{strategy: streamcore.ByMaxLen, maxLen: int64(n)} }

// MinID keeps the entries from id on. It is MINID.
func MinID(id ID) Threshold { return Threshold{strategy: streamcore.ByMinID, minID: id.core()} }

// with returns the trim that t and p make together.
func (t Threshold) with(p Policy) (streamcore.Trim, error) {
	policy, err := p.core()
	if t.maxLen < 0 {
		err = fmt.Errorf("stream: %w: MaxLen %d is negative", ErrOption, t.maxLen)
	}
	return streamcore.Trim{Strategy: t.strategy, MaxLen: t.maxLen, MinID: t.minID, Policy: policy, Thorough: true}, err
}

// Trim removes the oldest entries down to t, and returns how many. With [Acked]
// it passes over those that a group still needs. It is XTRIM, always exact.
func (s *Stream) Trim(t Threshold, p Policy) (removed int, err error) {
	trim, err := t.with(p)
	if err != nil {
		return 0, err
	}
	return write(s, func(c *streamcore.Stream) (int, error) { return c.Trim(trim), nil })
}

// Delete removes entries, and returns how many there were. It is XDEL.
func (s *Stream) Delete(ids ...ID) (deleted int, err error) {
	outcomes, err := s.DeleteWith(KeepRef, ids...)
	for _, o := range outcomes {
		if o == Deleted {
			deleted++
		}
	}
	return deleted, err
}

// DeleteWith removes entries as p allows, with an outcome for each ID. It is
// XDELEX.
func (s *Stream) DeleteWith(p Policy, ids ...ID) ([]Outcome, error) {
	policy, err := p.core()
	if err != nil {
		return nil, err
	}
	return write(s, func(c *streamcore.Stream) ([]Outcome, error) {
		return convert(ids, func(id ID) Outcome { return Outcome(c.Delete(id.core(), policy)) }), nil
	})
}

// AckDelete acknowledges entries and then removes them as p allows. An ID that
// is not pending in g is [NotFound]. It is XACKDEL.
func (g Group) AckDelete(p Policy, ids ...ID) ([]Outcome, error) {
	policy, err := p.core()
	if err != nil {
		return nil, err
	}
	return writeGroup(g, func(group *streamcore.Group) []Outcome {
		return convert(ids, func(id ID) Outcome { return Outcome(group.AckDelete(id.core(), policy)) })
	})
}
