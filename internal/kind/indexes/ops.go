package indexes

import (
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/geocore"
	"github.com/footfall/footfall/internal/zset"
)

// Put is GEOADD of one member, with NX or XX, and CH. A member that moves keeps its attributes.
type Put struct {
	engine.Head
	Member    string
	Score     uint64
	Condition geo.Condition

	Change geo.Change // the result

	refused  bool // by the condition
	released bool // it comes from a record that holds the condition, for Apply to test
}

func (op *Put) allows(exists bool) bool {
	return op.Condition == geo.Always || exists == (op.Condition == geo.IfPresent)
}

// Repeats implements [engine.Op].
func (op *Put) Repeats(v engine.Value) bool {
	score, _, exists := v.(*Value).core.Find(op.Member)
	op.Change = geo.Unchanged
	return !op.allows(exists) || exists && score == op.Score
}

// Prepare implements [engine.Op].
func (op *Put) Prepare(tx engine.Tx) error {
	if op.Condition != geo.Always {
		_, _, exists := tx.Ahead().(*Value).core.Find(op.Member)
		op.refused = !op.allows(exists)
	}
	return nil
}

// Apply implements [engine.Op].
func (op *Put) Apply(value engine.Value) error {
	v := value.(*Value)
	set := v.core.Lock()
	defer v.core.Unlock()
	op.Change = geo.Unchanged
	if op.refused || op.released && !op.allows(set.Find(op.Member).Valid()) {
		return nil
	}
	switch old, existed := set.Put(op.Member, float64(op.Score)); {
	case !existed:
		op.Change = geo.Added
		v.bytes += sizeOf(op.Member, "")
	case old != float64(op.Score):
		op.Change = geo.Moved
	}
	return nil
}

// Set puts a member, and replaces all of its attributes.
type Set struct {
	engine.Head
	Member string
	Score  uint64
	Attrs  attrs.Packed // empty: it has none

	Added bool // the result
}

// Repeats implements [engine.Op].
func (op *Set) Repeats(v engine.Value) bool {
	score, a, exists := v.(*Value).core.Find(op.Member)
	op.Added = false
	return exists && score == op.Score && a == op.Attrs
}

// Prepare implements [engine.Op].
func (op *Set) Prepare(tx engine.Tx) error {
	op.Freed += freedByAttrs(tx, op.Member, op.Attrs)
	return nil
}

func freedByAttrs(tx engine.Tx, member string, a attrs.Packed) int64 {
	_, old, _ := tx.Safe().(*Value).core.Find(member)
	return int64(max(len(old)-len(a), 0))
}

// Apply implements [engine.Op].
func (op *Set) Apply(value engine.Value) error {
	v := value.(*Value)
	set := v.core.Lock()
	defer v.core.Unlock()
	_, existed := set.Put(op.Member, float64(op.Score))
	if op.Added = !existed; op.Added {
		v.bytes += sizeOf(op.Member, "")
	}
	v.setAttrs(set, op.Member, op.Attrs)
	return nil
}

// setAttrs is for a caller that has locked set.
func (v *Value) setAttrs(set *zset.Set, member string, a attrs.Packed) (found bool) {
	p := set.Find(member)
	if !p.Valid() {
		return false
	}
	v.bytes += int64(len(a) - len(p.Attrs()))
	return set.SetAttrs(member, a)
}

// SetAttrs replaces all of a member's attributes. It does nothing if there is no such member.
type SetAttrs struct {
	engine.Head
	Member string
	Attrs  attrs.Packed // empty: it has none

	Found bool // the result
}

// Repeats implements [engine.Op].
func (op *SetAttrs) Repeats(v engine.Value) bool {
	_, a, exists := v.(*Value).core.Find(op.Member)
	op.Found = exists
	return !exists || a == op.Attrs
}

// Prepare implements [engine.Op].
func (op *SetAttrs) Prepare(tx engine.Tx) error {
	op.Freed += freedByAttrs(tx, op.Member, op.Attrs)
	return nil
}

// Apply implements [engine.Op].
func (op *SetAttrs) Apply(value engine.Value) error {
	v := value.(*Value)
	set := v.core.Lock()
	defer v.core.Unlock()
	op.Found = v.setAttrs(set, op.Member, op.Attrs)
	return nil
}

// AddAll is GEOADD of one or more members, at one moment. One that repeats ends up at its
// last position. Those that move keep their attributes.
type AddAll struct {
	engine.Head
	Entries []zset.Entry

	Added int // the result: how many members are new
}

// Repeats implements [engine.Op].
func (op *AddAll) Repeats(v engine.Value) bool {
	op.Added = 0
	for _, e := range op.Entries {
		if score, _, exists := v.(*Value).core.Find(e.Member); !exists || float64(score) != e.Score {
			return false
		}
	}
	return true
}

// Apply implements [engine.Op].
func (op *AddAll) Apply(value engine.Value) error {
	v := value.(*Value)
	op.Added = v.core.AddAll(op.Entries)
	for _, e := range op.Entries[:op.Added] { // these stand for the new ones
		v.bytes += sizeOf(e.Member, "")
	}
	return nil
}

// Remove is ZREM of one member, whose attributes go too.
type Remove struct {
	engine.Head
	Member string

	Was bool // the result
}

// Repeats implements [engine.Op].
func (op *Remove) Repeats(v engine.Value) bool {
	_, _, op.Was = v.(*Value).core.Find(op.Member)
	return !op.Was
}

// Prepare implements [engine.Op].
func (op *Remove) Prepare(tx engine.Tx) error {
	if _, a, exists := tx.Safe().(*Value).core.Find(op.Member); exists {
		op.Freed += sizeOf(op.Member, a)
	}
	return nil
}

// Apply implements [engine.Op].
func (op *Remove) Apply(value engine.Value) error {
	v := value.(*Value)
	set := v.core.Lock()
	defer v.core.Unlock()
	p := set.Find(op.Member)
	if op.Was = p.Valid(); op.Was {
		v.bytes -= sizeOf(op.Member, p.Attrs())
		set.Remove(op.Member)
	}
	return nil
}

// Push replaces a whole index, with its attributes, and takes away its expiry. An empty
// one deletes it. It is never in a batch. Make one with [NewPush].
type Push struct {
	engine.Head
	From *geo.Index // the operation's own, which nobody changes

	snapshot []byte // of From, made before any lock is taken
}

// NewPush returns the operation that replaces an index with from, as that is now.
func NewPush(key engine.Key, from *geo.Index) *Push {
	op := &Push{Head: engine.Head{Key: key, Replaces: true}, From: from.Clone()}
	op.snapshot, _ = op.From.MarshalBinary() // it cannot fail
	return op
}

// Repeats implements [engine.Op].
func (op *Push) Repeats(v engine.Value) bool { return v.Empty() && op.From.Len() == 0 }

// Prepare implements [engine.Op].
func (op *Push) Prepare(tx engine.Tx) error {
	op.Freed = tx.Safe().Size()
	return nil
}

// Apply implements [engine.Op].
func (op *Push) Apply(value engine.Value) error {
	v := value.(*Value)
	v.core.Replace((*geocore.Index)(op.From).CloneSet())
	v.bytes = int64(len(op.snapshot))
	return nil
}
