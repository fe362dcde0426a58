package fleets

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/engine"
)

func describe(v *Value) string {
	var members []string
	for s := range v.all() {
		members = append(members, fmt.Sprintf("%s=%d%v@%d%s", s.Member, s.Score, s.Zones, s.Deadline, s.Attrs.Unpack().Data))
	}
	return strings.Join(members, " ")
}

// history pins each opcode but that of a framed state, which has a golden file.
var history = []struct{ record, after string }{
	{"\x05\x01a\x01\x14\x01\x01z\x02\x04\x01\x00\x00x", "a=1[z]@10x"},
	{"\x04\x01a\x02\x14\x00\x00\x00", "a=2[]@10x"}, // though its fix is older
	{"\x08\x01b\x03\x0a\x00\x00\x00\x01c\x04\x14\x00\x00\x00\x01d\x05\x14\x00\x00\x00", "a=2[]@10x b=3[]@5 c=4[]@10 d=5[]@10"},
	{"\x06\x01d\x04\x01\x00\x00y", "a=2[]@10x b=3[]@5 c=4[]@10 d=5[]@10y"},
	{"\x03\x08\x09", "a=2[]@10x b=3[]@5 c=4[]@10 d=5[]@10y"},
	{"\x03\x14\x02", "c=4[]@10 d=5[]@10y"},
	{"\x07\x01d\x01e", "c=4[]@10"},
	{"\x02\x01c", ""},
}

func TestRecordsKeepTheirMeaning(t *testing.T) {
	v := new(Value)
	for _, step := range history {
		op, err := decode([]byte(step.record))
		if err != nil || op.Apply(v) != nil || describe(v) != step.after {
			t.Fatalf("%q gives %s, %v; want %s", step.record, describe(v), err, step.after)
		}
		if got := string(op.AppendRecord(nil)); step.record[0] != opSweepByTime && got != step.record {
			t.Errorf("%q is written as %q", step.record, got)
		}
	}
	if v.Size() != 0 {
		t.Errorf("an empty fleet has the size %d", v.Size())
	}
}

func framedGolden(t testing.TB) []byte {
	golden, err := os.ReadFile("../../../geo/fleet/testdata/state-v1.golden")
	if err != nil {
		t.Fatal(err)
	}
	return golden
}

func TestTheReleasedState(t *testing.T) {
	golden := framedGolden(t)
	s, err := ParseFramed(golden)
	want := State{Member: "ann", Score: s.Score, Zones: []string{"depot", "老城"}, Deadline: 1732035900123, Taken: Unknown}
	if err != nil || !reflect.DeepEqual(s, want) || !bytes.Equal(AppendFramed(nil, &s), golden) {
		t.Errorf("got %v, %v", s, err)
	}
}

func put(v *Value, s State) { v.put(v.members[s.Member], &s) }

func piecesOf(frozen engine.Frozen) (pieces [][]byte) {
	_ = frozen(func(piece []byte) error {
		pieces = append(pieces, bytes.Clone(piece))
		return nil
	})
	return pieces
}

func load(pieces ...[]byte) (*Value, error) {
	v := new(Value)
	for _, piece := range pieces {
		if err := v.Load(piece); err != nil {
			return nil, err
		}
	}
	return v, v.Loaded()
}

func TestASaveIsOfOneMoment(t *testing.T) {
	const members = 12_000
	v := new(Value)
	for i := range members {
		put(v, State{Member: strconv.Itoa(i), Score: uint64(i), Zones: []string{"depot"}, Deadline: 5})
	}
	want, frozen := describe(v), v.Freeze()
	change := func(from int) {
		for i := from; i < members; i += 4 {
			put(v, State{Member: strconv.Itoa(i), Score: 1, Zones: []string{"road"}})
			put(v, State{Member: fmt.Sprint("new", i)})
			v.remove(v.members[strconv.Itoa(i+1)])
		}
	}
	change(0)
	done := make(chan struct{})
	go func() {
		defer close(done)
		change(2)
	}()
	pieces := piecesOf(frozen)
	<-done
	slices.Reverse(pieces) // they are independent
	if loaded, err := load(pieces...); err != nil || describe(loaded) != want || len(pieces) < 2 || len(v.walks) > 0 {
		t.Errorf("%d pieces gave other members, or %v", len(pieces), err)
	}
}

// Deadlines mostly rise, but some tie, come out of order or are absent.
func TestSweepsGoByDeadlineAndThenByName(t *testing.T) {
	r, v, model := rand.New(rand.NewPCG(1, 1)), new(Value), map[string]engine.Deadline{}
	swept := 0
	for step := range 20_000 {
		now, member := engine.Deadline(step/5), strconv.Itoa(r.IntN(100))
		if r.IntN(20) > 0 {
			model[member] = []engine.Deadline{engine.Never, now + engine.Deadline(r.IntN(22)), now + 20}[min(r.IntN(20), 2)]
			put(v, State{Member: member, Deadline: model[member]})
			continue
		}
		want := slices.SortedFunc(maps.Keys(model), func(a, b string) int { return cmp.Or(cmp.Compare(model[a], model[b]), cmp.Compare(a, b)) })
		want = slices.DeleteFunc(want, func(member string) bool { return model[member] > now })
		op := &Sweep{Time: now, Limit: 1 + r.IntN(12), released: true}
		repeats := op.Repeats(v)
		if err := op.Apply(v); err != nil || repeats != (len(want) == 0) || !slices.Equal(op.members, want[:min(len(want), op.Limit)]) {
			t.Fatalf("step %d: swept %v, %v; want %d of %v", step, op.members, err, op.Limit, want)
		}
		for _, s := range op.Removed {
			delete(model, s.Member)
			swept++
		}
	}
	if swept < 1000 {
		t.Errorf("only %d members were swept", swept)
	}
}

// As under a clock that stands still, or is coarse.
func TestASweepDoesNotSortAWholeTie(t *testing.T) {
	const members = 5 * maxTied
	v := new(Value)
	for i := range members {
		put(v, State{Member: fmt.Sprintf("%05d", members-1-i), Deadline: 1})
	}
	seen := 0
	first := v.deadlines.due(1, 1, func(*entry) bool { seen++; return true })
	if first[0].member != "00000" || seen > maxTied+1 {
		t.Errorf("it looked at %d members, and chose %s", seen, first[0].member)
	}
}

// In one write, the earlier operations are pending while the later ones decide.
func TestDecisionsSeeWhatIsPending(t *testing.T) {
	ref := engine.NewSingle(Kind, Spec.Name, Spec.Magic)
	write := func(ops ...engine.Op) {
		for _, op := range ops {
			engine.HeadOf(op).Key = ref.Key
		}
		if err := ref.Engine.Write(t.Context(), ops...); err != nil {
			t.Fatal(err)
		}
	}
	write(&Import{States: []State{{Member: "back", Deadline: 1}, {Member: "gone", Deadline: 1, Taken: 9}, {Member: "silent", Deadline: 1, Taken: 9}}})

	sweep, again := &Sweep{Time: 1, Limit: 9}, &Sweep{Time: 1, Limit: 9}
	fix := func(member string, taken int64) *Report {
		return &Report{Member: member, Deadline: 5, Taken: taken, Horizon: 9}
	}
	late, afterRemoval, afterSweep, afterImport := fix("back", 2), fix("gone", 2), fix("silent", 2), fix("copied", 2)
	write(fix("back", 3), &Remove{Member: "gone"}, sweep, again, &Import{States: []State{{Member: "copied", Taken: 3}}},
		late, afterRemoval, afterSweep, afterImport)
	if len(sweep.Removed) != 1 || sweep.Removed[0].Member != "silent" || len(again.members) > 0 {
		t.Errorf("the sweeps took %v and %v", sweep.Removed, again.members)
	}
	if !late.Ignored || afterRemoval.Ignored || afterSweep.Ignored || !afterImport.Ignored {
		t.Errorf("ignored: %v, %v, %v, %v", late.Ignored, afterRemoval.Ignored, afterSweep.Ignored, afterImport.Ignored)
	}
}

func FuzzRecord(f *testing.F) {
	for _, step := range history {
		f.Add([]byte(step.record))
	}
	f.Add(append([]byte{opFramedReport}, framedGolden(f)...))
	f.Fuzz(func(t *testing.T, record []byte) {
		op, err := decode(record)
		if err != nil {
			return
		}
		v := new(Value)
		put(v, State{Member: "a", Deadline: 3})
		if err := op.Apply(v); err != nil {
			t.Fatal(err)
		}
		survivesSaving(t, v)
	})
}

func FuzzPiece(f *testing.F) {
	f.Add([]byte(history[0].record[1:] + history[2].record[1:]))
	f.Fuzz(func(t *testing.T, piece []byte) {
		if v, err := load(piece); err == nil {
			survivesSaving(t, v)
		}
	})
}

func FuzzReleasedStore(f *testing.F) {
	f.Add([]byte("\x02\x01a\x01\x14\x01\x01z\x01b\x02\x14\x00"))
	f.Fuzz(func(t *testing.T, body []byte) {
		v := new(Value)
		if v.LoadSnapshot(releasedStore.Append(nil, func(b []byte) []byte { return append(b, body...) })) == nil {
			survivesSaving(t, v)
		}
	})
}

func survivesSaving(t *testing.T, v *Value) {
	if again, err := load(piecesOf(v.Freeze())...); err != nil || describe(again) != describe(v) || again.Len() != v.places.Len() {
		t.Fatalf("%s does not load as it was saved: %v", describe(v), err)
	}
}
