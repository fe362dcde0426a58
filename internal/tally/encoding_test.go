package tally

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/internal/snapshot"
)

func load(data []byte) (*Tally, error) {
	r := snapshot.NewReader(data)
	t := Read(r)
	return &t, r.Finish()
}

func TestSameVisitorsSameBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 0))
	for _, n := range sizes {
		names := visitors("u", n)
		want := filledWith(names...).Append(nil)
		if !bytes.Equal(spread(rng, names, 1)[0].Append(nil), want) {
			t.Errorf("%d visitors: the bytes depend on their order", n)
		}
		resumed, err := load(filledWith(names[:n/2]...).Append(nil))
		resumed.addAll(names[n/2:]...)
		if err != nil || !bytes.Equal(resumed.Append(nil), want) {
			t.Errorf("%d visitors: the bytes differ after saving halfway (%v)", n, err)
		}
	}
}

// The file holds tallies of u1 to u5, to u300 and to u100000.
func TestGolden(t *testing.T) {
	golden, err := os.ReadFile("testdata/tally-v1.golden")
	if err != nil {
		t.Fatal(err)
	}
	r := snapshot.NewReader(golden)
	var built []byte
	for _, c := range [][2]int{{5, 5}, {300, 300}, {100_000, 100425}} {
		names := visitors("u", c[0])
		built = filledWith(names...).Append(built)
		if loaded := new(Read(r)); count(loaded) != int64(c[1]) || count(loaded, filledWith(names...)) != int64(c[1]) {
			t.Errorf("%d visitors: got %d, want %d, with them again or not", c[0], count(loaded), c[1])
		}
	}
	if err := r.Finish(); err != nil || !bytes.Equal(built, golden) {
		t.Errorf("Append differs from the golden file (%v)", err)
	}
}

func TestReadRefusesDamage(t *testing.T) {
	keys := func(steps ...uint64) []byte {
		b := binary.AppendUvarint([]byte{savedKeys}, uint64(len(steps)))
		for _, step := range steps {
			b = binary.AppendUvarint(b, step)
		}
		return b
	}
	const shown = 1 << rankBits // the lowest key that needs no rank
	if _, err := load(keys(shownRanks+1, shown-shownRanks-1, shown)); err != nil {
		t.Fatal(err)
	}
	tooMany := make([]uint64, maxKeys+1)
	for i := range tooMany {
		tooMany[i] = shown << shownRanks
	}
	tooMany[0] += shown
	bad := [][]byte{
		{2},
		keys(0), keys(shown, 0), keys(shown + 20), keys(shownRanks), keys(hllcore.MaxRank + 1),
		keys(shown << shownRanks), keys(1<<31 + shown), keys(1<<32 + shown), keys(2*shown, 1<<32-shown),
		keys(tooMany...),
		[]byte("\x01" + strings.Repeat("\xff", hllcore.DenseSize)),
	}
	for _, n := range []int{50, 5000} {
		good := filledWith(visitors("u", n)...).Append(nil)
		for size := range good {
			bad = append(bad, good[:size])
		}
	}
	for _, data := range bad {
		if _, err := load(data); !errors.Is(err, snapshot.ErrCorrupt) {
			t.Fatalf("%d bytes, %.20x: got error %v, want %v", len(data), data, err, snapshot.ErrCorrupt)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, n := range []int{0, 3, 40, 4000} {
		f.Add(filledWith(visitors("u", n)...).Append(nil))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		tally, err := load(data)
		if err != nil {
			return
		}
		tally.addAll("one more")
		saved := tally.Append(nil)
		again, err := load(saved)
		if err != nil || !bytes.Equal(again.Append(nil), saved) || count(again, tally) != count(tally) {
			t.Fatalf("saving and loading changed the tally (%v)", err)
		}
		if tally.asSketch().Count() == 0 {
			t.Fatal("the sketch is empty")
		}
	})
}
