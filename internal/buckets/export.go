package buckets

import (
	"context"
	"iter"
)

// A batch of an export ends when it reaches either of these.
const (
	batchItems = 512
	batchBytes = 4 << 20
)

// Batches gathers items into new slices of bounded size, until ctx ends. Size
// says roughly how many bytes an item holds.
func Batches[T any](ctx context.Context, items iter.Seq[T], size func(T) int64) iter.Seq2[[]T, error] {
	return func(yield func([]T, error) bool) {
		var batch []T
		var bytes int64
		for item := range items {
			if ctx.Err() != nil {
				break
			}
			batch = append(batch, item)
			bytes += size(item)
			if len(batch) < batchItems && bytes < batchBytes {
				continue
			}
			if !yield(batch, nil) {
				return
			}
			batch, bytes = nil, 0
		}
		if err := ctx.Err(); err != nil {
			yield(nil, err)
		} else if len(batch) > 0 {
			yield(batch, nil)
		}
	}
}

// Failure returns a sequence of one error.
func Failure[T any](err error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var zero T
		yield(zero, err)
	}
}
