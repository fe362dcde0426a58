package buckets

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// A cell is a number behind a pointer, so a write that forgets to copy it shows.
type cell struct {
	n      *int
	shared bool
}

func (c cell) Share() cell { return cell{c.n, true} }
func (c cell) Size() int64 { return 0 }

func (c *cell) increment() {
	switch {
	case c.n == nil:
		c.n = new(0)
	case c.shared:
		*c = cell{n: new(*c.n)}
	}
	*c.n++
}

func increment(t *Table[cell], name string, key Key, expires, now engine.Deadline) {
	c, _ := t.Ensure(t.Edit(name, now), key, expires)
	c.increment()
}

type (
	place struct {
		name string
		key  Key
	}
	content struct {
		n       int
		expires engine.Deadline
	}
	model map[place]content
)

func (m model) add(name string, list List[cell]) model {
	for _, b := range list {
		m[place{name, b.Key}] = content{m[place{name, b.Key}].n + *b.Value.n, b.Expires}
	}
	return m
}

func (m model) free(name string, now engine.Deadline) {
	maps.DeleteFunc(m, func(p place, c content) bool { return p.name == name && c.expires <= now })
}

// Writes of every sort go on while loans are out, and in the middle of views.
func TestATableFollowsItsModel(t *testing.T) {
	const names = 2 * rowsPerTurn
	r := rand.New(rand.NewPCG(1, 1))
	var table Table[cell]
	var lock sync.Mutex
	var now engine.Deadline
	live := model{}
	write := func() {
		name, key, expires := strconv.Itoa(r.IntN(names)), Key(r.IntN(5)), now+1+engine.Deadline(r.IntN(1500))
		now++
		if r.IntN(8) == 0 {
			table.Free(name, engine.Never)
			live.free(name, engine.Never)
			return
		}
		if r.IntN(8) == 0 {
			expires = engine.Never
		}
		increment(&table, name, key, expires, now)
		live.free(name, now)
		old := live[place{name, key}]
		live[place{name, key}] = content{old.n + 1, max(old.expires, expires)}
	}

	for round := range 12 {
		want, view, seen := maps.Clone(live), table.View(&lock), model{}
		for range 50 {
			write()
		}
		for name, list := range view.All {
			loan := table.Borrow(name, 1, 3)
			lent := model{}.add(name, loan.List)
			increment(&table, name, 2, engine.Never, now)
			live.free(name, now)
			live[place{name, 2}] = content{live[place{name, 2}].n + 1, engine.Never}
			write()
			if !maps.Equal(model{}.add(name, loan.List), lent) {
				t.Fatalf("round %d: a loan of %q changed", round, name)
			}
			loan.Return()
			seen.add(name, list)
		}
		view.Close()
		if !maps.Equal(seen, want) {
			t.Fatalf("round %d: the view is not of its moment", round)
		}

		due, next := map[string]bool{}, engine.Never
		for p, c := range live {
			if next = min(next, c.expires); c.expires <= now {
				due[p.name] = true
			}
		}
		expired, _ := table.Expired(now)
		slices.Sort(expired)
		if table.NextExpiry() != next || table.Len() != int64(len(live)) || !slices.Equal(expired, slices.Sorted(maps.Keys(due))) {
			t.Fatalf("round %d: %d buckets, the first to expire at %d, and %q are due; want %d, %d and %v",
				round, table.Len(), table.NextExpiry(), expired, len(live), next, due)
		}
		if round%3 == 2 {
			table.FreeAll(now)
			maps.DeleteFunc(live, func(_ place, c content) bool { return c.expires <= now })
		}
	}

	for name := range names {
		table.Free(strconv.Itoa(name), engine.Never)
	}
	if table.Size() != 0 || table.NextExpiry() != engine.Never || len(table.rows) > 0 {
		t.Errorf("once emptied, it has a size of %d and room for %d rows", table.Size(), len(table.rows))
	}
}

func TestAWriteCopiesOnlyWhatIsBeingRead(t *testing.T) {
	var table Table[cell]
	copies := func(key Key) bool {
		before := table.Get("a").Find(key, 0).Value.n
		increment(&table, "a", key, engine.Never, 0)
		return table.Get("a").Find(key, 0).Value.n != before
	}
	increment(&table, "a", 1, engine.Never, 0)
	increment(&table, "a", 2, engine.Never, 0)

	table.Borrow("a", 1, 2).Return()
	if copies(1) {
		t.Error("a write after a read made a copy")
	}
	defer table.Borrow("a", 1, 1).Return()
	if other, first, second := copies(2), copies(1), copies(1); other || !first || second {
		t.Errorf("beside a read, copies were made by: a write to another bucket %v, the first write %v, the second %v", other, first, second)
	}
}

func TestFreeingComesInBatches(t *testing.T) {
	var table Table[cell]
	for i := range 3000 {
		increment(&table, strconv.Itoa(1_000_000+i), 1, engine.Deadline(3000-i), 0)
	}
	var batches []int
	for names, _ := table.Expired(1100); len(names) > 0; names, _ = table.Expired(1100) {
		batches = append(batches, len(names))
		for _, name := range names {
			table.Free(name, 1100)
		}
	}
	const full = engine.SweepBytes / len("1000000 ")
	if want := []int{full, full, 1100 - 2*full}; !slices.Equal(batches, want) || table.NextExpiry() != 1101 {
		t.Errorf("got batches of %v, want %v; the next expiry is %d", batches, want, table.NextExpiry())
	}
}

func TestEachPieceLoadsAlone(t *testing.T) {
	codec := Codec[cell]{IsKey: func(Key) bool { return true }, Read: func(r *snapshot.Reader) cell { return cell{n: new(len(r.Bytes()))} }}
	var whole Table[cell]
	want, got, pieces := model{}, model{}, 0
	saver := Saver{Emit: func(piece []byte) error {
		pieces++
		var alone Table[cell]
		for _, table := range []*Table[cell]{&alone, &whole} {
			r := snapshot.NewReader(piece[1:])
			into := Tables[cell](func(string) (*Table[cell], sync.Locker) {
				lock := new(sync.Mutex)
				lock.Lock()
				return table, lock
			})
			if into.Load(r, codec); !r.OK() {
				return r.Finish()
			}
		}
		return nil
	}}
	for i := range 300 {
		p, c := place{fmt.Sprint(i / 100), Key(i - 5)}, content{1000 + i, []engine.Deadline{-1, 0, 1, engine.Never}[i%4]}
		want[p] = c
		if err := saver.Add(p.name, p.key, c.expires, func(b []byte) []byte { return snapshot.AppendText(b, make([]byte, c.n)) }); err != nil {
			t.Fatal(err)
		}
	}
	err := saver.Flush()
	for name, list := range whole.View(new(sync.Mutex)).All {
		got.add(name, list)
	}
	if err != nil || pieces < 5 || !maps.Equal(got, want) {
		t.Errorf("%d pieces loaded as %d buckets (%v), want the %d that were saved", pieces, len(got), err, len(want))
	}
}
