package buckets

// A long read borrows a row's list, and works on it with no lock held. A write that comes
// before the list is returned leaves it to the readers, and goes on with a new list that
// shares its values. So a write copies something only while a reader is at work, and then
// at most once for that reader.

import (
	"slices"
	"sync"
	"sync/atomic"
)

// readers are those who have borrowed one list.
type readers struct {
	count    atomic.Int32
	from, to Key // a range that covers all that they read
}

// A Loan is some buckets that stay as they are until it is returned.
type Loan[T any] struct {
	Name string
	List List[T] // for reading only

	readers *readers
}

// Borrow lends the buckets of a name from one key to another, inclusive.
func (t *Table[T]) Borrow(name string, from, to Key) Loan[T] { return t.byName[name].lend(from, to) }

// Return ends the loan. It needs no lock.
func (l Loan[T]) Return() {
	if l.readers != nil {
		l.readers.count.Add(-1)
	}
}

func (row *Row[T]) lend(from, to Key) Loan[T] {
	if row == nil {
		return Loan[T]{}
	}
	if row.readers == nil {
		row.readers = new(readers)
	}
	r := row.readers
	if r.count.Add(1) == 1 {
		r.from, r.to = from, to
	} else {
		r.from, r.to = min(r.from, from), max(r.to, to)
	}
	return Loan[T]{row.name, row.List.Range(from, to), r}
}

// own makes a row safe to change.
func (t *Table[T]) own(row *Row[T]) {
	for _, v := range t.views {
		v.preserve(row)
	}
	r := row.readers
	if r == nil || r.count.Load() == 0 {
		return
	}
	row.List, row.readers = slices.Clone(row.List), nil
	lent := row.List.Range(r.from, r.to)
	for i := range lent {
		lent[i].Value = lent[i].Value.Share()
	}
}

// A View is a whole table as it was at one moment. It copies nothing at first: a writer
// lends it a row just before changing one that it has yet to reach.
type View[T Value[T]] struct {
	table     *Table[T]
	lock      sync.Locker
	next, end int32             // the positions that are left
	old       map[int32]Loan[T] // of those that have changed
}

// View fixes the moment. Lock is the one that guards t. The caller must close the result.
func (t *Table[T]) View(lock sync.Locker) *View[T] {
	v := &View[T]{table: t, lock: lock, end: int32(len(t.rows))}
	t.views = append(t.views, v)
	return v
}

func (v *View[T]) preserve(row *Row[T]) {
	if _, kept := v.old[row.position]; kept || row.position < v.next || row.position >= v.end {
		return
	}
	if v.old == nil {
		v.old = map[int32]Loan[T]{}
	}
	v.old[row.position] = row.lend(FirstKey, LastKey)
}

// rowsPerTurn is how many rows a view borrows each time that it takes the lock.
const rowsPerTurn = 128

// All yields each name with its buckets, which are lent until the next. It can be used once.
// The caller does not hold the lock, and nor does the body of the loop.
func (v *View[T]) All(yield func(string, List[T]) bool) {
	var loans []Loan[T]
	for wanted := true; wanted && v.next < v.end; {
		loans = v.takeTurn(loans[:0])
		for _, loan := range loans {
			if wanted && len(loan.List) > 0 {
				wanted = yield(loan.Name, loan.List)
			}
			loan.Return()
		}
	}
}

func (v *View[T]) takeTurn(loans []Loan[T]) []Loan[T] {
	v.lock.Lock()
	defer v.lock.Unlock()
	for ; v.next < v.end && len(loans) < rowsPerTurn; v.next++ {
		loan, changed := v.old[v.next]
		if changed {
			delete(v.old, v.next)
		} else {
			loan = v.table.rows[v.next].lend(FirstKey, LastKey)
		}
		loans = append(loans, loan)
	}
	return loans
}

// Close frees writers from keeping old rows for v. The caller does not hold the lock.
func (v *View[T]) Close() {
	v.lock.Lock()
	defer v.lock.Unlock()
	v.table.views = slices.DeleteFunc(v.table.views, func(other *View[T]) bool { return other == v })
}

// Views are the views of one table in each shard, all of one moment.
type Views[T Value[T]] []*View[T]

// All is [View.All] for each in turn.
func (vs Views[T]) All(yield func(string, List[T]) bool) {
	for _, v := range vs {
		for name, list := range v.All {
			if !yield(name, list) {
				return
			}
		}
	}
}

// Close closes each.
func (vs Views[T]) Close() {
	for _, v := range vs {
		v.Close()
	}
}
