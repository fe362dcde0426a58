package footfall

import (
	"context"
	"encoding"
	"iter"
	"time"

	"github.com/footfall/footfall/internal/snapshot"
)

// An import is logged as a merge: the time, and the snapshot of a new store that
// holds just the batch. Filling that store checks the batch, and its snapshot
// spares each kind of bucket a second encoding.

// A mergeable is a pointer to contents C, which hold buckets B.
type mergeable[C, B any] interface {
	*C
	contents
	encoding.BinaryMarshaler
	Export(ctx context.Context, now time.Time) iter.Seq2[[]B, error]
	Import(ctx context.Context, batch []B, now time.Time) error
}

// importBatch merges batch into the contents of c's key, and logs that under c's
// opcode.
func importBatch[C, B any, P mergeable[C, B]](ctx context.Context, db *DB, c change, batch []B, now time.Time) error {
	incoming := P(new(C))
	if err := incoming.Import(ctx, batch, now); err != nil {
		return err
	}
	saved, err := incoming.MarshalBinary()
	if err != nil {
		return err
	}
	c.now = now
	c.encode = func(b []byte) []byte { return snapshot.AppendText(appendTime(b, now), saved) }
	return writeOnly(ctx, db, c, func(_ context.Context, to P) error { return merge(to, incoming, now) })
}

func replayMerge[C, B any, P mergeable[C, B]](to P, r *snapshot.Reader) error {
	now := readTime(r)
	incoming := P(new(C))
	if err := incoming.UnmarshalBinary(r.Bytes()); err != nil {
		return err
	}
	return merge(to, incoming, now)
}

func merge[C, B any, P mergeable[C, B]](to, from P, now time.Time) error {
	ctx := context.Background()
	for batch, err := range from.Export(ctx, now) {
		if err != nil {
			return err
		}
		if err := to.Import(ctx, batch, now); err != nil {
			return err
		}
	}
	return nil
}
