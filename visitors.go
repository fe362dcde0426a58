package footfall

import (
	"context"
	"encoding/binary"
	"iter"
	"time"

	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/bridge"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/snapshot"
)

// Visitors returns the store for a [uv.Counter]. It has every optional ability,
// and is a [uv.Copier]. A directory gets visitors' hashes, and never their IDs.
func (db *DB) Visitors() uv.Store { return visitorStore{db} }

const visitorsKey = string(rune(kindVisitors))

// The records of the visitors.
const (
	opVisit         opcode = 1 // an AddRequest, with hashes for its visitors
	opForgetPage    opcode = 2 // a page
	opMergeSketches opcode = 3 // a merge
)

const (
	hashSize = 8

	// pageSize is about what a snapshot spends on a busy page's day and total.
	pageSize = 24 << 10
)

// A visitorStore logs the writes to a DB's visitors.
type visitorStore struct{ db *DB }

func (s visitorStore) Add(ctx context.Context, r uv.AddRequest) error {
	if err := r.Date.Validate(); err != nil {
		return err
	}
	hashes := make([]uint64, len(r.Visitors))
	for i, visitor := range r.Visitors {
		hashes[i] = hllcore.Hash(visitor)
	}
	r.Visitors = nil
	c := change{key: visitorsKey, op: opVisit, now: r.Now, encode: func(b []byte) []byte { return appendVisit(b, r, hashes) }}
	return writeOnly(ctx, s.db, c, func(ctx context.Context, to *visitors) error { return to.addHashes(ctx, r, hashes) })
}

func (s visitorStore) Forget(ctx context.Context, page string) error {
	c := change{key: visitorsKey, op: opForgetPage, encode: justText(page), freed: len(page) + pageSize}
	return writeOnly(ctx, s.db, c, func(ctx context.Context, from *visitors) error { return from.Forget(ctx, page) })
}

func (s visitorStore) Import(ctx context.Context, batch []uv.StoredSketch, now time.Time) error {
	return importBatch[visitors](ctx, s.db, change{key: visitorsKey, op: opMergeSketches}, batch, now)
}

func (s visitorStore) Count(ctx context.Context, r uv.CountRequest) (int64, error) {
	from, err := view[visitors](ctx, s.db, visitorsKey)
	if err != nil {
		return 0, err
	}
	return from.Count(ctx, r)
}

func (s visitorStore) Total(ctx context.Context, r uv.TotalRequest) (int64, error) {
	from, err := view[visitors](ctx, s.db, visitorsKey)
	if err != nil {
		return 0, err
	}
	return from.Total(ctx, r)
}

func (s visitorStore) Top(ctx context.Context, r uv.TopRequest) ([]uv.PageCount, error) {
	from, err := view[visitors](ctx, s.db, visitorsKey)
	if err != nil {
		return nil, err
	}
	return from.Top(ctx, r)
}

func (s visitorStore) Export(ctx context.Context, now time.Time) iter.Seq2[[]uv.StoredSketch, error] {
	return walk(ctx, s.db, visitorsKey, func(from *visitors) iter.Seq2[[]uv.StoredSketch, error] {
		return from.Export(ctx, now)
	})
}

// visitors are the contents that a visitorStore keeps.
type visitors struct{ uv.MemoryStore }

func (v *visitors) addHashes(ctx context.Context, r uv.AddRequest, hashes []uint64) error {
	return bridge.Into[*uv.MemoryStore]().AddHashes(ctx, &v.MemoryStore, r, hashes)
}

func (v *visitors) count(stats *Stats) { stats.VisitorSketches += int64(v.Len()) }

func (v *visitors) expire(ctx context.Context, now time.Time) error { return v.Import(ctx, nil, now) }

func (v *visitors) sweep(now time.Time) {
	_, _ = v.Total(context.Background(), uv.TotalRequest{Now: now})
}

func (v *visitors) replay(op opcode, r *snapshot.Reader) error {
	ctx := context.Background()
	switch op {
	case opVisit:
		visit, hashes := readVisit(r)
		return v.addHashes(ctx, visit, hashes)
	case opForgetPage:
		return v.Forget(ctx, r.Text())
	case opMergeSketches:
		return replayMerge(v, r)
	}
	return op.unknown()
}

func appendVisit(b []byte, r uv.AddRequest, hashes []uint64) []byte {
	b = snapshot.AppendText(b, r.Page)
	b = buckets.AppendDate(b, r.Date)
	b = appendExpiry(b, r.Expires)
	b = appendExpiry(b, r.TotalExpires)
	b = appendTime(b, r.Now)
	b = binary.AppendUvarint(b, uint64(len(hashes)))
	for _, hash := range hashes {
		b = binary.LittleEndian.AppendUint64(b, hash)
	}
	return b
}

func readVisit(r *snapshot.Reader) (visit uv.AddRequest, hashes []uint64) {
	visit = uv.AddRequest{
		Page:         r.Text(),
		Date:         buckets.ReadDate(r),
		Expires:      readTime(r),
		TotalExpires: readTime(r),
		Now:          readTime(r),
	}
	hashes = make([]uint64, r.Count(hashSize))
	for i := range hashes {
		hashes[i] = binary.LittleEndian.Uint64(r.Next(hashSize))
	}
	return visit, hashes
}
