package redisstore

import (
	"context"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// A merger imports the buckets of one operation, in batches. Each arrives whole or not at all.
type merger struct {
	*server
	ctx   context.Context
	space engine.Space
	now   engine.Deadline

	batch []incoming
	bytes int
}

// An incoming is a bucket to import.
type incoming struct {
	key   string
	life  ttl
	value []byte
	empty string           // what a new key of its sort holds
	merge func(*wire.Trip) // for a key that exists
}

// planImport makes w a step that imports each of some items.
func planImport[T any](s *server, w *step, now engine.Deadline, items []T, add func(*merger, *T) error) {
	now = orRealTime(now)
	w.alone = func() error {
		m := &merger{server: s, ctx: w.ctx, space: w.space, now: now}
		for i := range items {
			if err := add(m, &items[i]); err != nil {
				return err
			}
		}
		return m.flush()
	}
}

func (m *merger) add(b incoming, expires engine.Deadline) error {
	if expires <= m.now {
		return nil
	}
	b.life = ttlOf(expires, m.now)
	m.batch, m.bytes = append(m.batch, b), m.bytes+len(b.value)
	if len(m.batch) < wire.MaxItems && m.bytes < wire.MaxBytes {
		return nil
	}
	return m.flush()
}

// flush first tries to create each key, which takes one round trip whatever their slots. Only
// the keys that exist need transactions.
func (m *merger) flush() error {
	batch := m.batch
	m.batch, m.bytes = nil, 0
	created, err := wire.Each(m.ctx, m.client, batch, func(b incoming) []any { return b.life.create(b.key, b.value) })
	if err != nil {
		return err
	}
	t := wire.NewTrip(m.ctx)
	for i, b := range batch {
		if created[i].IsNull() {
			m.keep(t, b.key, b.life, b.empty)
			b.merge(t)
		}
	}
	return m.client.TransactEach(m.ctx, t.Cmds...)
}

// orScript is BITOP OR into the first key, which keeps its expiry.
const orScript = `
local left = redis.call('PTTL', KEYS[1])
redis.call('BITOP', 'OR', KEYS[1], KEYS[1], KEYS[2])
if left >= 0 then redis.call('PEXPIRE', KEYS[1], string.format('%.0f', left + 1)) end
return 0`

// addBits imports a bitmap that one command can carry.
func (m *merger) addBits(key string, value []byte, expires engine.Deadline) error {
	if len(value) == 0 {
		return nil
	}
	return m.add(incoming{key: key, value: value, merge: func(t *wire.Trip) {
		scratch := m.layout.Scratch(m.space, key)
		t.Add("set", scratch, value, "px", scratchLife.Milliseconds())
		t.Add(wire.Script(orScript, []string{key, scratch})...)
		t.Add("del", scratch)
	}}, expires)
}

// addBitmap imports a bitmap of any size.
func (m *merger) addBitmap(key string, bits *bitmap.Bitmap, expires engine.Deadline) error {
	if expires <= m.now {
		return nil
	}
	if bits.Len()/8 <= uploadBytes {
		return m.addBits(key, bits.Bytes(), expires)
	}
	return m.stage(m.ctx, m.space, key, func(st *staging) error {
		scratch, err := st.fill(bitmapParts(bits))
		if err != nil {
			return err
		}
		t := wire.NewTrip(m.ctx)
		m.keep(t, key, ttlOf(expires, m.now), "")
		t.Add(wire.Script(orScript, []string{key, scratch})...)
		return st.commit(t.Cmds...)
	})
}
