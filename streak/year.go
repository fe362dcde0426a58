package streak

// The memory store keeps each user as a list of years, newest first.
//
//	name → userYear 2025, frozen → userYear 2025 → userYear 2024 → nil
//	       ├─ months   48 bytes
//	       ├─ label     8 bytes ──▶ year, kind and 12 deadlines; shared
//	       └─ next      8 bytes
//
// Each month has a deadline of its own, as its Redis key would. Users whose
// deadlines agree share one label, so that costs them nothing.

import (
	"slices"
	"unique"

	"github.com/footfall/footfall/internal/buckets"
)

const monthsPerYear = 12

// A userYear is one user's check-ins, or frozen days, in one year. It is never
// empty. As the head of a list it is a buckets.Value.
type userYear struct {
	months [monthsPerYear]Month
	label  unique.Handle[label]
	next   *userYear
}

// A label says which year a userYear is, and when its months expire.
type label struct {
	key     yearKey
	expires [monthsPerYear]buckets.Deadline // Never for an empty month
}

// A yearKey is twice the year, plus one for frozen days.
type yearKey int

func keyOf(year int, frozen bool) yearKey {
	if frozen {
		return yearKey(2*year + 1)
	}
	return yearKey(2 * year)
}

func (k yearKey) year() int    { return int(k / 2) }
func (k yearKey) frozen() bool { return k%2 == 1 }

func newLabel(key yearKey) label {
	l := label{key: key}
	for i := range l.expires {
		l.expires[i] = buckets.Never
	}
	return l
}

func (y *userYear) key() yearKey { return y.label.Value().key }

// seek returns the rest of the list, from the first year that is not after key.
func (y *userYear) seek(key yearKey) *userYear {
	for y != nil && y.key() > key {
		y = y.next
	}
	return y
}

// find returns the year with the given key, or nil.
func (y *userYear) find(key yearKey) *userYear {
	y = y.seek(key)
	if y == nil || y.key() != key {
		return nil
	}
	return y
}

// insert adds a year that the list lacks, and returns the list's head.
func (y *userYear) insert(added *userYear) *userYear {
	link := &y
	for *link != nil && (*link).key() > added.key() {
		link = &(*link).next
	}
	added.next = *link
	*link = added
	return y
}

// pruned removes the years that have become empty, and returns the list's head.
func (y *userYear) pruned() *userYear {
	for link := &y; *link != nil; {
		if (*link).months == [monthsPerYear]Month{} {
			*link = (*link).next
		} else {
			link = &(*link).next
		}
	}
	return y
}

// setExpiry changes the deadline of the month with index i.
func (y *userYear) setExpiry(i int, expires buckets.Deadline) {
	l := y.label.Value()
	if l.expires[i] != expires {
		l.expires[i] = expires
		y.label = unique.Make(l)
	}
}

// Share implements buckets.Value.
func (y *userYear) Share() *userYear {
	head := new(*y)
	for last := head; last.next != nil; last = last.next {
		last.next = new(*last.next)
	}
	return head
}

// Earliest implements buckets.Value.
func (y *userYear) Earliest() buckets.Deadline {
	earliest := buckets.Never
	for ; y != nil; y = y.next {
		for _, expires := range y.label.Value().expires {
			earliest = min(earliest, expires)
		}
	}
	return earliest
}

// Sweep implements buckets.Value.
func (y *userYear) Sweep(now buckets.Deadline) *userYear {
	for year := y; year != nil; year = year.next {
		for i, expires := range year.label.Value().expires {
			if expires <= now {
				year.months[i] = Month{}
				year.setExpiry(i, buckets.Never)
			}
		}
	}
	return y.pruned()
}

// Len implements buckets.Value. It counts the months that have a check-in.
func (y *userYear) Len() int {
	n := 0
	for ; y != nil; y = y.next {
		if y.key().frozen() {
			continue
		}
		for _, days := range y.months {
			if days != (Month{}) {
				n++
			}
		}
	}
	return n
}

// history returns a copy of the months from first to last.
func (y *userYear) history(first, last buckets.Month) History {
	h := History{Came: make([]Month, last-first+1)}
	for ; y != nil; y = y.next {
		key := y.key()
		january := buckets.Month(key.year() * monthsPerYear)
		from, to := max(first, january), min(last, january+monthsPerYear-1)
		if from > to {
			continue
		}
		dst := h.Came
		if key.frozen() {
			if h.Frozen == nil {
				h.Frozen = make([]Month, len(h.Came))
			}
			dst = h.Frozen
		}
		copy(dst[from-first:], y.months[from-january:to-january+1])
	}
	return h
}

// A historyBuffer holds the months of many histories, so that a scan allocates
// nothing for each user.
type historyBuffer struct{ came, frozen []Month }

// noMonths stands for a year that a user does not have.
var noMonths [monthsPerYear]Month

// recent returns the history up to last, from the latest empty month before it.
func (b *historyBuffer) recent(y *userYear, last buckets.Month) History {
	start := len(b.came)
	year, month := int(last/monthsPerYear), int(last%monthsPerYear)
	for ; ; year, month = year-1, monthsPerYear-1 {
		came, frozen := &noMonths, &noMonths
		for ; y != nil; y = y.next {
			key := y.key()
			if key.year() < year {
				break
			}
			switch key {
			case keyOf(year, true):
				frozen = &y.months
			case keyOf(year, false):
				came = &y.months
			}
		}
		for ; month >= 0; month-- {
			b.came = append(b.came, came[month])
			b.frozen = append(b.frozen, frozen[month])
			if came[month] == (Month{}) && frozen[month] == (Month{}) && len(b.came) > start+1 {
				h := History{slices.Clip(b.came[start:]), slices.Clip(b.frozen[start:])}
				slices.Reverse(h.Came)
				slices.Reverse(h.Frozen)
				return h
			}
		}
	}
}
