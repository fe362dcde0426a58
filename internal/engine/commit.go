package engine

import (
	"slices"
	"sync"

	"github.com/footfall/footfall/internal/journal"
)

// A commit is a write that has been logged, and is yet to be applied. It waits in the
// queue of each of its stripes, whose locks guard it. The queues are in the log's order.
//
// Once it is safe, its own writer applies it, or a later writer that it is in the way
// of. So a slow Apply holds up only the writes that share a stripe with it.
type commit struct {
	ops     []Op
	stripes stripeSet
	ticket  journal.Ticket
	applied bool
	err     error

	few [4]Op // room for the operations of most
}

// commitAndUnlock does a write through the log. Its stripes are locked.
func (e *Engine) commitAndUnlock(log *journal.Log, ops []Op, stripes stripeSet, now Deadline) error {
	if e.allRepeat(ops, now) {
		e.unlock(&stripes)
		return nil
	}
	if err := e.lossIn(&stripes); err != nil {
		e.unlock(&stripes)
		return err
	}
	c := &commit{stripes: stripes}
	c.ops = append(c.few[:0], ops...)

	// A refusal waits too, as it can rest on a write that is not yet safe.
	refusal := e.prepare(ops, now)
	if refusal != nil {
		c.ops = nil
	}
	err := e.append(log, c)
	e.unlock(&stripes)
	if err != nil {
		return err
	}
	if err := log.Wait(c.ticket); err != nil {
		e.abandon(c, err)
		return err
	}
	if err := e.settle(c); err != nil {
		return err
	}
	return refusal
}

// allRepeat reports whether ops would change nothing that is safe. The write is then
// only a read, which may come before those that are pending.
func (e *Engine) allRepeat(ops []Op, now Deadline) bool {
	for _, op := range ops {
		if !e.repeats(op, now) {
			return false
		}
	}
	return true
}

func (e *Engine) repeats(op Op, now Deadline) bool {
	h := op.head()
	st := e.stripeOf(&h.Key)
	expires, exists := st.expiryOf(&h.Key)
	if exists && expires <= now {
		return false
	}
	switch op := op.(type) {
	case *Delete:
		op.Was = false
		return !exists
	case *Expire:
		op.Was, op.Had = exists, false
		return !exists || op.Persist && expires == Never
	case *touch:
		return true
	}
	v, err := st.read(&h.Key, now)
	return err == nil && op.Repeats(v)
}

// scratch is the buffers that a write needs until it has been appended.
type scratch struct {
	records, key, record []byte
	after                []journal.Ticket
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func (s *scratch) release() {
	const largestKept = 1 << 20
	clear(s.after)
	if cap(s.records) <= largestKept {
		scratches.Put(s)
	}
}

// append logs c and queues it, or withdraws its operations.
func (e *Engine) append(log *journal.Log, c *commit) (err error) {
	s := scratches.Get().(*scratch)
	defer s.release()
	count := e.encode(s, c.ops)
	s.after = s.after[:0]
	for i := range c.stripes.all {
		if queue := e.stripes[i].queue; len(queue) > 0 {
			s.after = append(s.after, queue[len(queue)-1].ticket)
		}
	}
	c.ticket, err = log.Append(journal.Write{Records: s.records, Count: count, Freed: freedBy(c.ops), After: s.after})
	if err != nil {
		e.withdraw(c.ops)
		return err
	}
	for i := range c.stripes.all {
		e.stripes[i].queue = append(e.stripes[i].queue, c)
	}
	return nil
}

// encode puts the records of ops in s, and returns how many there are.
func (e *Engine) encode(s *scratch, ops []Op) (count int) {
	s.records = s.records[:0]
	add := func(key Key, op Op) {
		if s.record = op.AppendRecord(s.record[:0]); len(s.record) > 0 {
			s.key = e.appendKey(s.key[:0], key)
			s.records = journal.AppendRecord(s.records, s.key, s.record)
			count++
		}
	}
	for _, op := range ops {
		h := op.head()
		if h.expired {
			add(Key{Kind: anyKind, Space: h.Key.Space, Name: h.Key.Name}, (*Delete)(nil))
		}
		add(h.Key, op)
	}
	return count
}

// abandon takes out a commit that the log has lost. Those behind it are lost too, and
// their own writers take them out.
func (e *Engine) abandon(c *commit, cause error) {
	e.lock(&c.stripes)
	defer e.unlock(&c.stripes)
	e.withdraw(c.ops)
	for i := range c.stripes.all {
		st := &e.stripes[i]
		at := slices.Index(st.queue, c)
		st.queue = slices.Delete(st.queue, at, at+1)
		behind := len(st.queue) - at
		st.orphans, st.loss = max(st.orphans-1, behind), cause
	}
}

// lossIn refuses a write that would follow an orphan. The log would refuse it too, but it
// must not even be prepared: an orphan cannot be applied to a draft.
func (e *Engine) lossIn(locked *stripeSet) error {
	for i := range locked.all {
		if st := &e.stripes[i]; st.orphans > 0 {
			return st.loss
		}
	}
	return nil
}

// settle returns once a safe commit has been applied. Those before it are safe too.
func (e *Engine) settle(c *commit) error {
	for {
		e.lock(&c.stripes)
		earlier := e.firstBefore(c)
		if earlier == nil && !c.applied {
			e.applyCommit(c)
		}
		e.unlock(&c.stripes)
		if earlier == nil {
			return c.err
		}
		_ = e.settle(earlier) // its own writer reports
	}
}

// firstBefore returns a commit that must be applied before c, or nil.
func (e *Engine) firstBefore(c *commit) *commit {
	if c.applied {
		return nil
	}
	for i := range c.stripes.all {
		if first := e.stripes[i].queue[0]; first != c {
			return first
		}
	}
	return nil
}

func (e *Engine) applyCommit(c *commit) {
	c.err = e.apply(c.ops)
	c.applied = true
	for i := range c.stripes.all {
		st := &e.stripes[i]
		st.queue = slices.Delete(st.queue, 0, 1)
		st.position = max(st.position, c.ticket.Position)
	}
}

// lockSettled locks a stripe, with all of its records up to a safe position applied.
func (e *Engine) lockSettled(st *stripe, position uint64) {
	for {
		st.mu.Lock()
		if len(st.queue) == 0 || !st.queue[0].ticket.IsSafeBy(position) {
			return
		}
		first := st.queue[0]
		st.mu.Unlock()
		_ = e.settle(first) // its own writer reports
	}
}
