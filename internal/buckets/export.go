package buckets

import (
	"context"
	"fmt"
	"iter"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/job"
)

// A batch of an export, or of names to free, ends when it reaches either of these.
const (
	batchItems = 512
	batchBytes = 1 << 20
)

// Batches gathers items into new slices of bounded size, until ctx ends or items gives an
// error. Size says roughly how many bytes an item holds.
func Batches[T any](ctx context.Context, size func(T) int64, items func(yield func(T) bool) error) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		var batch []T
		var bytes int64
		wanted := true
		err := items(func(item T) bool {
			batch = append(batch, item)
			bytes += size(item)
			if ctx.Err() == nil && (len(batch) == batchItems || bytes >= batchBytes) {
				wanted = yield(batch, nil)
				batch, bytes = nil, 0
			}
			return wanted && ctx.Err() == nil
		})
		switch {
		case !wanted:
		case err != nil:
			yield(nil, err)
		case ctx.Err() != nil:
			yield(nil, ctx.Err())
		case len(batch) > 0:
			yield(batch, nil)
		}
	}
}

// An Exporter is the Reader of a kind whose items are T.
type Exporter[T any] interface {
	Export(ctx context.Context, key engine.Key, now engine.Deadline) iter.Seq2[[]T, error]
}

// Merge imports all of one store into another, a batch at a time. It has no clock, since only
// the jobs on those stores know theirs, and so it frees nothing.
func Merge[T any, R Exporter[T]](ctx context.Context, spec job.Spec[R], src, dst job.Sealed[R], newImport func([]T) engine.Op) error {
	if dst == nil {
		return fmt.Errorf("%w: the store to merge into is nil", engine.ErrConfig)
	}
	from, err := spec.Open(src)
	if err != nil {
		return err
	}
	to, err := spec.Open(dst)
	if err != nil {
		return err
	}
	for batch, err := range from.Reader.Export(ctx, from.Key, 0) {
		if err != nil {
			return err
		}
		if err := to.Write(ctx, newImport(batch)); err != nil {
			return err
		}
	}
	return nil
}
