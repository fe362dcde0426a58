package buckets

import (
	"maps"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A probe is a Value of one bucket that counts the work done on it.
type probe struct {
	n       int
	expires Deadline
	work    *work
}

type work struct{ looks, copies atomic.Int64 }

func (p *probe) Share() *probe         { p.work.copies.Add(1); return new(*p) }
func (p *probe) Earliest() Deadline    { p.work.looks.Add(1); return p.expires }
func (p *probe) Sweep(Deadline) *probe { return nil }
func (p *probe) Len() int              { return 1 }

// probes returns a table of the names 0 to n − 1. The odd ones expire at 1000.
func probes(n int) (*Table[*probe], *work) {
	t, w := new(Table[*probe]), new(work)
	for i := range n {
		p := &probe{expires: []Deadline{Never, 1000}[i%2], work: w}
		e := t.Edit(strconv.Itoa(i), time.Time{})
		e.Put(p)
		e.Expires(p.expires)
		e.Close()
	}
	return t, w
}

func increment(t *Table[*probe], name string) {
	e := t.Edit(name, time.Time{})
	defer e.Close()
	e.Value.n++
}

func TestManyCallersSweepOnce(t *testing.T) {
	const names, callers = 4000, 200
	table, w := probes(names)
	table.lockAll() // so that the callers pile up
	var started, done sync.WaitGroup
	for i := range callers {
		started.Add(1)
		done.Go(func() {
			started.Done()
			name := strconv.Itoa(2*i + 1)
			r := table.Read(time.UnixMilli(1000), name)
			defer r.Close()
			if r.Get(name) != nil {
				t.Errorf("%s is seen after it expired", name)
			}
		})
	}
	started.Wait()
	table.unlockAll()
	done.Wait()
	if looks := w.looks.Load(); looks > 2*names || table.Len() != names/2 {
		t.Errorf("%d looks at %d names left %d", looks, names, table.Len())
	}
}

func TestAViewCopiesOnlyWhatItStillNeeds(t *testing.T) {
	table, w := probes(1000)
	v := table.view()
	defer v.close()
	increment(table, "1")
	increment(table, "1")
	v.release(shardOf("2"))
	increment(table, "2")
	if copies := w.copies.Load(); copies != 1 {
		t.Errorf("%d values were copied, want 1", copies)
	}
}

func TestAViewLetsWritersInAndKeepsItsMoment(t *testing.T) {
	table, w := new(Table[*probe]), new(work)
	put := func(name string, p *probe) {
		e := table.Edit(name, time.Time{})
		defer e.Close()
		e.Put(p)
	}
	var names []string // all of shard 0
	for i := 0; len(names) < 8*namesPerTurn; i++ {
		if name := strconv.Itoa(i); shardOf(name) == 0 {
			names = append(names, name)
			put(name, &probe{expires: Never, work: w})
		}
	}
	v := table.view()
	defer v.close()

	var writes atomic.Int64
	var done atomic.Bool
	var writer sync.WaitGroup
	rewrite := func() {
		for i := 0; !done.Load(); i++ {
			name := names[i%len(names)]
			table.Delete(name)
			writes.Add(1)
			put(name, &probe{n: 1, expires: Never, work: w})
		}
	}
	taken, writesMeanwhile := 0, int64(0)
	entries := gather(v, 0, nil, func(p *probe) int {
		if taken == 0 {
			writer.Go(rewrite)
		}
		taken++
		if taken%namesPerTurn == 1 {
			time.Sleep(5 * time.Millisecond) // a mutex is handed to one who has waited a millisecond
		}
		writesMeanwhile = writes.Load()
		return p.n
	})
	done.Store(true)
	writer.Wait()

	seen := map[string]bool{}
	for _, e := range entries {
		seen[e.name] = true
		if e.value != 0 {
			t.Errorf("a later write to %s is seen", e.name)
		}
	}
	if len(entries) != len(names) || len(seen) != len(names) {
		t.Errorf("%d entries with %d names, want %d", len(entries), len(seen), len(names))
	}
	if writesMeanwhile == 0 {
		t.Error("no write ended while the shard was read")
	}
}

func TestAllOutlastsASweepAndALoad(t *testing.T) {
	const names = 1000
	table, _ := probes(names)
	other, _ := probes(3)
	seen := 0
	for _, p := range table.All() {
		seen++
		switch seen {
		case 1:
			increment(table, "0")
			table.Sweep(time.UnixMilli(1000))
		case names / 2:
			table.replace(other)
			increment(table, "2")
		}
		if p.n != 0 {
			t.Error("a later write is seen")
		}
	}
	if seen != names || table.Len() != 3 {
		t.Errorf("saw %d of %d names, and %d are left", seen, names, table.Len())
	}
}

// The writer raises the names in turn, so at any moment their values fall by at
// most one from the first name to the last.
func TestReadsOfManyNamesAreOneMoment(t *testing.T) {
	table, _ := probes(8)
	names := []string{"0", "1", "2", "3", "4", "5", "6", "7"}
	var wg sync.WaitGroup
	defer wg.Wait()
	wg.Go(func() {
		for i := range 100_000 {
			increment(table, names[i%len(names)])
		}
	})
	check := func(call string, get func(i int) *probe) {
		for i := 1; i < len(names); i++ {
			if get(i).n > get(i-1).n || get(i).n < get(0).n-1 {
				t.Errorf("%s saw %d, and then %d", call, get(i-1).n, get(i).n)
			}
		}
	}
	for range 200 {
		all := maps.Collect(table.All())
		check("All", func(i int) *probe { return all[names[i]] })
		shared := table.Share(time.Time{}, names...)
		check("Share", func(i int) *probe { return shared[i] })
		r := table.Read(time.Time{}, names...)
		check("Read", func(i int) *probe { return r.Get(names[i]) })
		r.Close()
	}
}

func TestASweepIsSpreadOverCalls(t *testing.T) {
	const names = 50_000
	table, w := probes(names)
	for call := range shardCount {
		table.Read(time.UnixMilli(1000), "0").Close()
		if looks := w.looks.Swap(0); looks > names/3 {
			t.Fatalf("call %d took %d looks at %d names", call, looks, names)
		}
	}
	held := 0
	for i := range table.shards {
		held += len(table.shards[i].values)
	}
	if held != names/2 {
		t.Errorf("%d names are held, want %d", held, names/2)
	}
}

func TestWhatASweepHasYetToReachIsNotSeen(t *testing.T) {
	const names = 50_000
	table, w := probes(names)
	write := func(name string, now, expires Deadline) {
		e := table.Edit(name, now.Time())
		defer e.Close()
		e.Put(&probe{expires: expires, work: w})
		e.Expires(expires)
	}
	for i := 0; i < names; i += 4 {
		write(strconv.Itoa(i), 0, 2000)
	}
	for _, step := range []struct {
		now  Deadline
		want int
	}{{1000, names / 2}, {2000, names / 4}} {
		table.Read(step.now.Time(), "0").Close()
		if n, all := table.Len(), len(maps.Collect(table.All())); n != step.want || all != step.want {
			t.Errorf("at %d, Len is %d and All yields %d; want %d", step.now, n, all, step.want)
		}
	}

	// A clock that goes back revives nothing, and loses nothing written since.
	write("late", 500, 800)
	r := table.Read(time.UnixMilli(500), "late", "1", "4")
	defer r.Close()
	if r.Get("late") == nil || r.Get("1") != nil || r.Get("4") != nil {
		t.Errorf("got %v, %v and %v; want only the first", r.Get("late"), r.Get("1"), r.Get("4"))
	}
}
