package engine

import (
	"context"
	"time"
)

// A Ref is one value of an engine.
type Ref struct {
	Engine *Engine
	Key    Key
}

// View calls read with a value, which is empty if it is missing or has expired. Writers
// to the value wait meanwhile, so a long read must only fix its moment there, and do
// its work afterwards. V is the type that the key's kind makes.
func View[V Value](ctx context.Context, r Ref, read func(V) error) error {
	e := r.Engine
	if err := e.Check(ctx); err != nil {
		return err
	}
	now := e.nowToRead(&r.Key)
	st := e.stripeOf(&r.Key)
	st.mu.RLock()
	defer st.mu.RUnlock()
	v, err := st.read(&r.Key, now)
	if err != nil {
		return err
	}
	return read(v.(V))
}

// ViewAll is [View] for several values of one kind, at one moment.
func ViewAll[V Value](ctx context.Context, e *Engine, keys []Key, read func([]V) error) error {
	if err := e.Check(ctx); err != nil {
		return err
	}
	var stripes stripeSet
	for i := range keys {
		stripes.add(e.stripeIndex(&keys[i]))
	}
	now := e.nowFor(nil)
	for i := range stripes.all {
		e.stripes[i].mu.RLock()
	}
	defer func() {
		for i := range stripes.all {
			e.stripes[i].mu.RUnlock()
		}
	}()
	values := make([]V, len(keys))
	for i := range keys {
		v, err := e.stripeOf(&keys[i]).read(&keys[i], now)
		if err != nil {
			return err
		}
		values[i] = v.(V)
	}
	return read(values)
}

// Changed returns a channel that is closed by the next change to the value, or to one
// that shares its lock. It is for waiting on a value that does not exist yet.
func (r Ref) Changed() <-chan struct{} {
	st := r.Engine.stripeOf(&r.Key)
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.changed == nil {
		st.changed = make(chan struct{})
	}
	return st.changed
}

// announce closes the channel of [Ref.Changed]. The stripe is locked.
func (st *stripe) announce() {
	if st.changed != nil {
		close(st.changed)
		st.changed = nil
	}
}

func (e *Engine) nowToRead(key *Key) Deadline {
	if !key.Kind.Named {
		return longAgo
	}
	return e.nowFor(nil)
}

// TTL returns the time that a name has left. Expires is false if it has no expiry, or
// does not exist.
func (e *Engine) TTL(ctx context.Context, key Key) (ttl time.Duration, expires bool, err error) {
	if err := e.Check(ctx); err != nil {
		return 0, false, err
	}
	now := At(e.config.Now())
	st := e.stripeOf(&key)
	st.mu.RLock()
	defer st.mu.RUnlock()
	at, _ := st.expiryOf(&key)
	if at == Never || at <= now {
		return 0, false, nil
	}
	return at.Time().Sub(now.Time()), true, nil
}

func (st *stripe) expiryOf(key *Key) (expires Deadline, exists bool) {
	if s := st.find(key); s != nil {
		return s.expires, len(s.values) > 0
	}
	if entry, found := st.packed.get(key); found {
		return entry.expires, true
	}
	return Never, false
}

// Keys calls visit for each value that has not expired, in no order and with no lock
// held. It may miss a value that is made meanwhile.
func (e *Engine) Keys(ctx context.Context, visit func(Key)) error {
	now := e.nowFor(nil)
	var unpacked []packedEntry
	for i := range e.stripes {
		if err := e.Check(ctx); err != nil {
			return err
		}
		st := &e.stripes[i]
		st.mu.RLock()
		packed := st.packed.frozen()
		unpacked = unpacked[:0]
		for s := range st.allSlots {
			for _, h := range s.values {
				if !h.value.Empty() {
					unpacked = append(unpacked, packedEntry{kind: h.kind, space: s.space, name: s.name, expires: s.expires})
				}
			}
		}
		st.mu.RUnlock()

		offer := func(entry packedEntry) bool {
			if entry.expires > now {
				visit(entry.key())
			}
			return true
		}
		packed(offer)
		for _, entry := range unpacked {
			offer(entry)
		}
	}
	return nil
}

// Census counts the values of each kind. It also calls look, under the value's lock, for
// each that is not kept as bytes. What has expired counts until it is freed.
func (e *Engine) Census(look func(Key, Value)) map[*Kind]int64 {
	counts := map[*Kind]int64{}
	for i := range e.stripes {
		st := &e.stripes[i]
		st.mu.RLock()
		for number, kind := range st.packed.kinds {
			counts[kind] += st.packed.counts[number]
		}
		for s := range st.allSlots {
			for _, h := range s.values {
				counts[h.kind]++
				look(Key{h.kind, s.space, s.name, s.hash}, h.value)
			}
		}
		st.mu.RUnlock()
	}
	return counts
}
