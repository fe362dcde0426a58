package footfall_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/stream"
)

// A batch, and any write to a directory, is worked out on a draft of the stream. A lone write
// in memory is not, so those are the twin.
func TestStreamBatchesMatchLoneWrites(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	now := time.UnixMilli(1_000_000)
	config := footfall.Config{SyncEvery: time.Hour, Now: func() time.Time { return now }}
	twin := footfall.New(config)
	homes := []*footfall.DB{footfall.New(config), contract.Must(footfall.Open(dir, config))}
	defer func() { closeDB(t, homes[1]) }()

	r := rand.New(rand.NewPCG(1, 2))
	for round := range 1500 {
		now = now.Add(time.Duration(r.IntN(4)) * time.Millisecond)
		read := stream.ReadOptions{Count: 1 + r.IntN(3)}
		for _, db := range append(homes, twin) {
			g := db.Stream("s").Group("g")
			_ = g.Create(ctx, stream.Position{}) // it is there, unless the stream has gone
			contract.Must(g.Read(ctx, "c", read))
		}

		pending := contract.Must(twin.Stream("s").Group("g").Pending(ctx, stream.PendingQuery{}))
		steps := make([]batchStep, 1+r.IntN(5))
		for i := range steps {
			steps[i] = randomStreamStep(r, pending)
		}
		if r.IntN(100) == 0 {
			steps = append(steps, func(b *footfall.Batch, _ *footfall.Stream) { b.Delete("s") }, randomAppend(r))
		}
		for _, step := range steps {
			if err := writeSteps(t, twin, step); err != nil {
				t.Fatal(err)
			}
		}
		for _, db := range homes {
			if round%7 == 0 && writeSteps(t, db, append(slices.Clone(steps), randomAppend(r), refusedAppend)...) == nil {
				t.Fatal("an ID below the last was taken")
			}
			if err := writeSteps(t, db, steps...); err != nil {
				t.Fatal(err)
			}
		}

		if round%300 == 299 {
			closeDB(t, homes[1])
			homes[1] = contract.Must(footfall.Open(dir, config))
		}
		for i, db := range homes {
			if got, want := describeStream(t, db), describeStream(t, twin); got != want {
				t.Fatalf("round %d, home %d (-want +got):\n%s", round, i, cmp.Diff(want, got))
			}
		}
	}
}

type batchStep func(*footfall.Batch, *footfall.Stream)

func writeSteps(t *testing.T, db *footfall.DB, steps ...batchStep) error {
	var b footfall.Batch
	for _, step := range steps {
		step(&b, db.Stream("s"))
	}
	return db.Write(t.Context(), &b)
}

func randomStreamStep(r *rand.Rand, pending []stream.Pending) batchStep {
	if len(pending) == 0 || r.IntN(2) == 0 {
		return randomAppend(r)
	}
	id := pending[r.IntN(len(pending))].ID
	return func(b *footfall.Batch, s *footfall.Stream) { b.Ack(s.Group("g"), id) }
}

func randomAppend(r *rand.Rand) batchStep {
	limits := []stream.Threshold{{}, stream.MaxLen(r.IntN(40)), stream.MaxAge(time.Duration(r.IntN(60)) * time.Millisecond)}
	policies := []stream.Policy{stream.KeepRef, stream.DelRef, stream.Acked}
	o := stream.AddOptions{Trim: limits[r.IntN(len(limits))], Policy: policies[r.IntN(len(policies))]}
	return func(b *footfall.Batch, s *footfall.Stream) { b.AppendWith(s, o, "k", "v") }
}

// refusedAppend is refused only once the steps before it have been worked out.
func refusedAppend(b *footfall.Batch, s *footfall.Stream) {
	b.AppendWith(s, stream.AddOptions{ID: stream.Exactly(stream.ID{Seq: 1})}, "k", "v")
}

func describeStream(t *testing.T, db *footfall.DB) string {
	s := contract.Must(db.PullStream(t.Context(), "s"))
	pending, _ := s.Group("g").Pending(stream.PendingQuery{}) // none, if the stream was deleted
	return fmt.Sprintln(s.LastID(), s.Range(stream.ID{}, stream.MaxID(), 0), pending)
}
