package transfer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/counters"
	"github.com/footfall/footfall/internal/kind/indexes"
	"github.com/footfall/footfall/internal/kind/streams"
)

// named copies values that have a name. Each passes through memory whole.
type named struct{}

// A pair is one name on both sides.
type pair struct {
	key, target engine.Key
	from, to    Stat
	at          time.Time // when from was read
}

// eachBatch calls visit with those of keys that the source still has, in batches of bounded size.
func (r *run) eachBatch(ctx context.Context, keys []engine.Key, visit func([]pair) error) error {
	for keys := range slices.Chunk(keys, batchItems) {
		targets := r.targets(keys)
		from, err := r.src.Stat(ctx, keys)
		if err != nil {
			return err
		}
		at := time.Now()
		to, err := r.dst.Stat(ctx, targets)
		if err != nil {
			return err
		}
		var batch []pair
		var bytes int64
		for i, key := range keys {
			if !from[i].Exists || from[i].Other != "" {
				continue
			}
			size := max(from[i].Bytes, to[i].Bytes)
			if len(batch) > 0 && bytes+size > batchBytes {
				if err := visit(batch); err != nil {
					return err
				}
				batch, bytes = nil, 0
			}
			batch, bytes = append(batch, pair{key, targets[i], from[i], to[i], at}), bytes+size
		}
		if err := visit(batch); err != nil {
			return err
		}
	}
	return nil
}

// compare says, for each pair, how the target differs from the source, or "" if it does not.
func (r *run) compare(ctx context.Context, pairs []pair) ([]string, error) {
	differences := make([]string, len(pairs))
	var unsure []int
	var keys []engine.Key
	for i, p := range pairs {
		switch {
		case !p.to.Exists:
			differences[i] = "is missing"
		case p.to.Other != "":
			differences[i] = "is of another type: " + p.to.Other
		default:
			unsure, keys = append(unsure, i), append(keys, p.key)
		}
	}
	wanted, err := r.src.Pull(ctx, keys)
	if err != nil {
		return nil, err
	}
	held, err := r.dst.Pull(ctx, r.targets(keys))
	isInvalid := errors.Is(err, engine.ErrWrongType) // such as a sorted set that is no index
	switch {
	case isInvalid && len(keys) == 1:
		differences[unsure[0]] = "is not a valid " + keys[0].Kind.Name
		return differences, nil
	case isInvalid:
		return r.compareHalves(ctx, pairs)
	case err != nil:
		return nil, err
	}
	for j, i := range unsure {
		switch {
		case !wanted[j].equal(held[j]):
			differences[i] = "has other contents"
		case !sameExpiry(pairs[i].from.TTL, pairs[i].to.TTL):
			differences[i] = "has another expiry"
		}
	}
	return differences, nil
}

// compareHalves narrows down which of the target's values cannot be read.
func (r *run) compareHalves(ctx context.Context, pairs []pair) ([]string, error) {
	middle := len(pairs) / 2
	first, err := r.compare(ctx, pairs[:middle])
	if err != nil {
		return nil, err
	}
	second, err := r.compare(ctx, pairs[middle:])
	if err != nil {
		return nil, err
	}
	return append(first, second...), nil
}

// isEnding reports whether the source's value is about to expire, or has done so since it was
// looked at. The two sides can then differ with no fault.
func (p pair) isEnding() bool { return p.from.TTL != 0 && p.from.TTL < time.Since(p.at)+time.Second }

// expirySlack allows for the time between reading an expiry on one side and on the other.
const expirySlack = time.Minute

func sameExpiry(a, b time.Duration) bool { return (a == 0) == (b == 0) && (a-b).Abs() <= expirySlack }

func (named) check(ctx context.Context, r *run, t *task, refusals *problems) error {
	for _, key := range t.keys {
		r.checkName(key, refusals)
	}
	return r.eachBatch(ctx, t.keys, func(pairs []pair) error {
		if t.kind == indexes.Kind && r.src.OnRedis() {
			if ok, err := r.checkIndexes(ctx, t, pairs, refusals); !ok {
				return err
			}
		}
		differences, err := r.compare(ctx, pairs)
		for i, difference := range differences {
			switch p := pairs[i]; {
			case !p.to.Exists:
			case difference == "", p.isEnding():
				t.settled[p.key] = true
				t.unchanged++
			case r.Replace:
				t.replaces++
			default:
				refusals.addf("%v: %w, which %s", p.target, ErrExists, difference)
			}
		}
		return err
	})
}

// checkName refuses a name that would take the place of something else that is copied.
func (r *run) checkName(key engine.Key, refusals *problems) {
	if other := r.taskOf(streams.Kind); key.Kind == indexes.Kind && other != nil && other.has[streams.Kind.Key(key.Space, key.Name)] {
		refusals.addf("%w: %v is also a stream, and in the target a name has one kind; choose one of the two", engine.ErrWrongType, key)
	}
	if job, always := r.dst.JobAt(r.target(key)); always || r.merged[job] {
		refusals.addf("%w: on Redis, %v would be a key of the job %s; give the target another prefix", engine.ErrWrongType, key, job.Kind.Name)
	}
}

// checkIndexes reports whether some sorted sets are all GEO keys, as far as can be told.
func (r *run) checkIndexes(ctx context.Context, t *task, pairs []pair, refusals *problems) (bool, error) {
	for _, p := range pairs {
		pulled, err := r.src.Pull(ctx, []engine.Key{p.key})
		switch {
		case errors.Is(err, engine.ErrWrongType):
			refusals.add(err)
			return false, nil
		case err != nil:
			return false, err
		case !t.choice.whole[p.key.Name] && pulled[0].(index).hasOnlySmallScores():
			refusals.addf("%w: the sorted set %.100q looks like a leaderboard, as its scores would all be places near the South Pole; "+
				"if it is an index, give its whole name", engine.ErrWrongType, p.key.Name)
		}
	}
	return true, nil
}

func (named) write(ctx context.Context, r *run, t *task, w *writer) error {
	due := slices.DeleteFunc(slices.Clone(t.keys), func(key engine.Key) bool { return t.settled[key] })
	return r.eachBatch(ctx, due, func(pairs []pair) error {
		keys := make([]engine.Key, len(pairs))
		for i, p := range pairs {
			if p.to.Exists && !r.Replace {
				return fmt.Errorf("%v: %w, which was made during the copy", p.target, ErrExists)
			}
			keys[i] = p.key
		}
		values, err := r.src.Pull(ctx, keys)
		if err != nil {
			return err
		}
		for i, p := range pairs {
			var bytes int64 // a batch is small enough, except as Redis stores it
			if bits, ok := values[i].(bits); ok && r.dst.OnRedis() {
				bytes = bits.Len() / 8
			}
			if err := w.add(ctx, 1, bytes, p.operations(values[i])...); err != nil {
				return err
			}
		}
		return w.flush(ctx) // soon after the target was looked at
	})
}

// operations returns what gives the target's name a value, and the source's expiry.
func (p pair) operations(v Value) (ops []engine.Op) {
	name := engine.Head{Key: engine.AnyKey(p.target.Space, p.target.Name)}
	if p.to.Other != "" || p.to.Exists && p.key.Kind == counters.Kind { // otherwise the push replaces it
		ops = append(ops, &engine.Delete{Head: name})
	}
	ops = append(ops, v.push(p.target))
	if p.from.TTL != 0 {
		expire := engine.NewExpire(max(p.from.TTL-time.Since(p.at), time.Millisecond))
		expire.Key = name.Key
		ops = append(ops, &expire)
	}
	return ops
}

func (named) verify(ctx context.Context, r *run, t *task, found *problems) error {
	return r.eachBatch(ctx, t.keys, func(pairs []pair) error {
		differences, err := r.compare(ctx, pairs)
		for i, difference := range differences {
			if difference != "" && !pairs[i].isEnding() {
				found.addf("%v %s", pairs[i].target, difference)
			}
		}
		r.advance(len(pairs))
		return err
	})
}
