package stream

import (
	"fmt"
	"time"

	"github.com/footfall/footfall/internal/kind/streams"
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

func (p Policy) core() (streamcore.Policy, error) { return streams.Policy(int(p)) }

// An Outcome is what became of one ID. Its values are Redis's replies.
type Outcome int

// The outcomes.
const (
	NotFound Outcome = -1
	Deleted  Outcome = 1
	Held     Outcome = 2 // by [Acked]
)

func outcomeOf(o streamcore.Outcome) Outcome { return Outcome(o) }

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
type Threshold streams.Threshold

// MaxLen keeps the newest n entries. It is MAXLEN.
func MaxLen(n int) Threshold { return Threshold(streams.MaxLen(n)) }

// MinID keeps the entries from id on. It is MINID.
func MinID(id ID) Threshold { return Threshold(streams.MinID(id.core())) }

// MaxAge keeps the entries whose IDs are no older than age, when the trim is made. It is
// MINID, counted back from the clock.
func MaxAge(age time.Duration) Threshold { return Threshold(streams.MaxAge(age)) }

// A Retention bounds a stream by trimming it with each add. So a stream that gets no adds
// keeps what it has.
type Retention struct {
	Limit Threshold // such as MaxLen(100_000), or MaxAge(30 * 24 * time.Hour)

	// DropUnread trims with [KeepRef], whatever has been read. Set it for a log that has no
	// groups. Otherwise the trim is with [Acked], and loses no work.
	DropUnread bool
}

// Trim removes the oldest entries down to t, and returns how many. With [Acked]
// it passes over those that a group still needs, and unlike Redis it keeps all of
// them while there is no group. It is XTRIM, always exact.
func (s *Stream) Trim(t Threshold, p Policy) (removed int, err error) {
	var op streams.Trim
	op.Trim, err = streams.Threshold(t).With(int(p), s.inner().Now)
	if err != nil {
		return 0, err
	}
	err = streams.Write(s.inner(), &op, op.Run)
	return op.Removed, err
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
	op := streams.Delete{IDs: coreIDs(ids), Policy: policy}
	err = streams.Write(s.inner(), &op, op.Run)
	return convert(op.Outcomes, outcomeOf), err
}

// AckDelete acknowledges entries and then removes them as p allows. An ID that
// is not pending in g is [NotFound]. It is XACKDEL.
func (g Group) AckDelete(p Policy, ids ...ID) ([]Outcome, error) {
	policy, err := p.core()
	if err != nil {
		return nil, err
	}
	op := streams.AckDelete{Group: g.name, IDs: coreIDs(ids), Policy: policy}
	err = streams.Write(g.s.inner(), &op, op.Run)
	return convert(op.Outcomes, outcomeOf), err
}
