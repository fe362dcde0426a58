package geo_test

import (
	"bytes"
	"iter"
	"maps"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/internal/testkit/race"
)

// numbered yields n points near New York, whose names count up from first.
func numbered(r *rand.Rand, first, n int) iter.Seq2[string, geo.Point] {
	return func(yield func(string, geo.Point) bool) {
		for i := range n {
			if !yield(strconv.Itoa(first+i), near(r, newYork, 0.025)) {
				return
			}
		}
	}
}

func bulkTown(t testing.TB, n int) *geo.Index {
	x := new(geo.Index)
	if _, err := x.AddAll(numbered(rand.New(rand.NewPCG(1, 1)), 0, n)); err != nil {
		t.Fatal(err)
	}
	return x
}

func saved(t testing.TB, x *geo.Index) []byte {
	data, err := x.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestAddAllMatchesAdds(t *testing.T) {
	r := rand.New(rand.NewPCG(12, 12))
	var bulk, single geo.Index
	for _, n := range []int{600, 10, 3000, 1000, 0} {
		want := 0
		got, err := bulk.AddAll(func(yield func(string, geo.Point) bool) {
			for range n {
				member, p := strconv.Itoa(r.IntN(5000)), near(r, newYork, 1e-4)
				added, _ := single.Add(member, p)
				if added {
					want++
				}
				yield(member, p)
			}
		})
		if got != want || err != nil || !bytes.Equal(saved(t, &bulk), saved(t, &single)) {
			t.Fatalf("a batch of %d added %d, %v; want %d and the same index", n, got, err, want)
		}
	}
}

// Or loading an index in batches would be quadratic.
func TestABatchDoesNotCopyAMuchLargerIndex(t *testing.T) {
	const members, batch = 400_000, 1000
	x := bulkTown(t, members)
	r := rand.New(rand.NewPCG(2, 2))
	var added int
	var err error
	used := heap.Allocated(func() { added, err = x.AddAll(numbered(r, members, batch)) })
	if err != nil || added != batch {
		t.Fatalf("added %d: %v", added, err)
	}
	const tableBytes = 8 * members // the least that a copy of the name tables takes
	if used > tableBytes {
		t.Errorf("a batch of %d allocated %d bytes", batch, used)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }

func TestOneMomentWhileMembersMove(t *testing.T) {
	const n = 12_000 // enough for WriteTo to call its writer again
	r := rand.New(rand.NewPCG(13, 13))
	x := bulkTown(t, n)
	shuffle := func(times int) {
		for range times {
			mustAdd(t, x, strconv.Itoa(r.IntN(n)), near(r, newYork, 0.025))
			x.Remove(strconv.Itoa(r.IntN(n)))
		}
	}

	want, clone := saved(t, x), x.Clone()
	var got bytes.Buffer
	calls := 0
	_, err := x.WriteTo(writerFunc(func(b []byte) (int, error) {
		calls++
		shuffle(2000)
		return got.Write(b)
	}))
	if err != nil || calls < 3 || !bytes.Equal(got.Bytes(), want) || !bytes.Equal(saved(t, clone), want) {
		t.Errorf("WriteTo made %d calls, %v; it or a clone saw later writes", calls, err)
	}

	before, seen := maps.Collect(x.All()), map[string]geo.Point{}
	for member, p := range x.All() {
		seen[member] = p
		shuffle(1)
	}
	if !maps.Equal(seen, before) {
		t.Error("All saw later writes")
	}
}

// Each batch is all or nothing to readers, and no write beside it is lost.
func TestConcurrentBatches(t *testing.T) {
	const batch, batches = 600, 6
	var x geo.Index
	var wg sync.WaitGroup
	wg.Go(func() {
		r := rand.New(rand.NewPCG(14, 14))
		for i := range batches {
			added, err := x.AddAll(numbered(r, i*batch, batch))
			if added != batch || err != nil {
				t.Errorf("added %d, %v", added, err)
			}
		}
	})
	for g := range 2 {
		wg.Go(func() {
			for i := range 100 {
				_, addErr := x.Add("far"+strconv.Itoa(100*g+i), geo.Point{})
				n, err := x.Clone().Count(geo.Query{Center: newYork, Within: geo.Radius(1e6)})
				if n%batch != 0 || err != nil || addErr != nil {
					t.Errorf("saw %d members of the batches, %v, %v", n, err, addErr)
				}
			}
		})
	}
	wg.Wait()
	if want := batch*batches + 200; x.Len() != want {
		t.Errorf("Len = %d, want %d", x.Len(), want)
	}
}

func TestMemory(t *testing.T) {
	if race.Enabled {
		t.Skip("slow, and it has one goroutine")
	}
	const n, mostEach = 50_000, 43
	r := rand.New(rand.NewPCG(15, 15))
	var x geo.Index
	start := heap.Live()
	check := func(when string) {
		each := float64(heap.Live()-start) / n
		t.Logf("%s: %.1f bytes a member", when, each)
		if each > mostEach {
			t.Errorf("%s: %.1f bytes a member, want at most %d", when, each, mostEach)
		}
	}
	for _, when := range []string{"added", "moved", "moved again"} {
		for member, p := range numbered(r, 10_000, n) {
			mustAdd(t, &x, member, p)
		}
		check(when)
	}
	if err := x.UnmarshalBinary(saved(t, &x)); err != nil {
		t.Fatal(err)
	}
	check("loaded")

	before := heap.Live()
	clone := x.Clone()
	if grown := heap.Live() - before; grown > n {
		t.Errorf("a clone takes %d bytes", grown)
	}
	runtime.KeepAlive(clone)
	runtime.KeepAlive(&x)
}
