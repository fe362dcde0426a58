package streams

import (
	"fmt"
	"time"

	"github.com/footfall/footfall/internal/streamcore"
)

// A NewID is the underlying type of stream.NewID.
type NewID struct{ rule streamcore.NewID }

// IDBy returns the NewID that follows a rule.
func IDBy(rule streamcore.NewID) NewID { return NewID{rule} }

// Rule undoes [IDBy].
func (n NewID) Rule() streamcore.NewID { return n.rule }

// A Threshold is the underlying type of stream.Threshold.
type Threshold struct {
	strategy streamcore.Strategy
	byAge    bool
	limit    int64 // a length, or an age
	minID    streamcore.ID
}

// MaxLen is stream.MaxLen.
func MaxLen(n int) Threshold { return Threshold{strategy: streamcore.ByMaxLen, limit: int64(n)} }

// MinID is stream.MinID.
func MinID(id streamcore.ID) Threshold { return Threshold{strategy: streamcore.ByMinID, minID: id} }

// MaxAge is stream.MaxAge.
func MaxAge(age time.Duration) Threshold {
	return Threshold{strategy: streamcore.ByMinID, byAge: true, limit: int64(age)}
}

// Policy checks a stream.Policy.
func Policy(p int) (streamcore.Policy, error) {
	if p < int(streamcore.KeepRef) || p > int(streamcore.Acked) {
		return 0, fmt.Errorf("stream: %w: policy %d", streamcore.ErrOption, p)
	}
	return streamcore.Policy(p), nil
}

// With checks t and a stream.Policy, and returns the trim that they make together.
func (t Threshold) With(p int, now func() time.Time) (streamcore.Trim, error) {
	policy, err := Policy(p)
	trim := streamcore.Trim{Strategy: t.strategy, MinID: t.minID, Policy: policy, Thorough: true}
	switch {
	case t.limit < 0 && t.byAge:
		err = fmt.Errorf("stream: %w: MaxAge %v is negative", streamcore.ErrOption, time.Duration(t.limit))
	case t.limit < 0:
		err = fmt.Errorf("stream: %w: MaxLen %d is negative", streamcore.ErrOption, t.limit)
	case t.byAge:
		trim.MinID.Ms = uint64(max(now().Add(-time.Duration(t.limit)).UnixMilli(), 0))
	default:
		trim.MaxLen = t.limit
	}
	return trim, err
}

// A Retention is a stream.Retention.
type Retention struct {
	Limit      Threshold
	DropUnread bool
}

// For returns the trim of an add: the add's own if it has a threshold, and otherwise r's.
// A nil r keeps everything.
func (r *Retention) For(own Threshold, policy int, now func() time.Time) (streamcore.Trim, error) {
	trim, err := own.With(policy, now)
	switch {
	case err != nil || own.strategy != streamcore.NoTrim || r == nil || r.Limit.strategy == streamcore.NoTrim:
		return trim, err
	case r.DropUnread:
		return r.Limit.With(int(streamcore.KeepRef), now)
	}
	return r.Limit.With(int(streamcore.Acked), now)
}
