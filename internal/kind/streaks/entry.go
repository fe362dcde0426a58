package streaks

import (
	"encoding/binary"
	"slices"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
)

// An entry is a view of one user's bytes in a page. The zero entry has no buckets.
//
//	number of years: 2 bytes │ name's length: 4 bytes │ year │ year … │ name
//
// The newest year is first.
type entry struct {
	page  *page
	bytes []byte
}

const (
	nameLengthAt = 2
	yearsAt      = nameLengthAt + 4
)

func appendEntryHead(b []byte, years, nameLength int) []byte {
	return littleEndian.AppendUint32(littleEndian.AppendUint16(b, uint16(years)), uint32(nameLength))
}

// A year is the check-ins, or the frozen days, of one user in one year. It has some day.
//
//	key: 2 bytes │ label: 4 bytes │ twelve Days
type year [yearSize]byte

const (
	labelAt  = 2
	monthsAt = labelAt + 4
	yearSize = monthsAt + monthsPerYear*daysSize
)

var littleEndian = binary.LittleEndian

func (y *year) month(i int) *[daysSize]byte { return (*[daysSize]byte)(y[monthsAt+i*daysSize:]) }

func (y *year) key() yearKey        { return yearKey(littleEndian.Uint16(y[:])) }
func (y *year) label() uint32       { return littleEndian.Uint32(y[labelAt:]) }
func (y *year) days(month int) Days { return Days(littleEndian.Uint32(y.month(month)[:])) }

func (y *year) setKey(key yearKey)    { littleEndian.PutUint16(y[:], uint16(key)) }
func (y *year) setLabel(label uint32) { littleEndian.PutUint32(y[labelAt:], label) }

func (y *year) setDays(month int, days Days) {
	littleEndian.PutUint32(y.month(month)[:], uint32(days))
}

// inUse returns the months that have a day.
func (y *year) inUse() (months monthSet) {
	for month := monthsPerYear - 1; month >= 0; month-- {
		months <<= 1
		if y.days(month) != 0 {
			months++
		}
	}
	return months
}

// A yearKey is twice the year, plus one for frozen days.
type yearKey uint16

func keyOf(year int, frozen bool) yearKey {
	if frozen {
		return yearKey(2*year + 1)
	}
	return yearKey(2 * year)
}

func (k yearKey) year() int    { return int(k / 2) }
func (k yearKey) frozen() bool { return k%2 == 1 }

// month returns the month of the year that has some index.
func (k yearKey) month(index int) buckets.Month { return buckets.Month(k.year()*monthsPerYear + index) }

// len returns the number of years.
func (e entry) len() int {
	if len(e.bytes) < yearsAt {
		return 0
	}
	return int(littleEndian.Uint16(e.bytes))
}

func (e entry) year(i int) *year { return (*year)(e.bytes[yearsAt+i*yearSize:]) }
func (e entry) name() []byte     { return e.bytes[yearsAt+e.len()*yearSize:] }

// search returns the year with a key or nil, and the index that it has or would have.
func (e entry) search(key yearKey) (i int, y *year) {
	for n := e.len(); i < n; i++ {
		switch y = e.year(i); {
		case y.key() == key:
			return i, y
		case y.key() < key:
			return i, nil
		}
	}
	return i, nil
}

// noDays stands for a year that a user does not have.
var noDays year

// both returns the check-ins and the frozen days of a year, looking from index i on. Next is
// where to look for earlier years.
func (e entry) both(yearNumber, i int) (came, frozen *year, next int) {
	came, frozen = &noDays, &noDays
	for n := e.len(); i < n; i++ {
		switch y := e.year(i); {
		case y.key().year() > yearNumber:
		case y.key().year() < yearNumber:
			return came, frozen, i
		case y.key().frozen():
			frozen = y
		default:
			return y, frozen, i + 1
		}
	}
	return came, frozen, i
}

// bucket returns a bucket's days and expiry. One that has expired has no days.
func (e entry) bucket(m buckets.Month, frozen bool, now engine.Deadline) (Days, engine.Deadline) {
	yearNumber, month := splitMonth(m)
	_, y := e.search(keyOf(yearNumber, frozen))
	if y == nil {
		return 0, engine.Never
	}
	return e.page.liveDays(y, month, now), e.page.expiry(y, month)
}

// history returns a copy of the months of a query.
func (e entry) history(q Query) History {
	h := History{Came: make([]Days, q.To-q.From+1)}
	for i := range e.len() {
		y := e.year(i)
		january := y.key().month(0)
		from, to := max(q.From, january), min(q.To, january+monthsPerYear-1)
		if from > to {
			continue
		}
		months := h.Came
		if y.key().frozen() {
			if h.Frozen == nil {
				h.Frozen = make([]Days, len(h.Came))
			}
			months = h.Frozen
		}
		for m := from; m <= to; m++ {
			months[m-q.From] = e.page.liveDays(y, int(m-january), q.Now)
		}
	}
	return h
}

// recent fills h, reusing its memory, with the months up to last. They start with the latest
// that has no day and is not after startBy.
func (e entry) recent(h *History, startBy, last buckets.Month, now engine.Deadline) {
	came, frozen := h.Came[:0], h.Frozen[:0]
	yearNumber, month := splitMonth(last)
	var cameYear, frozenYear *year
	for m, i := last, 0; ; yearNumber, month = yearNumber-1, monthsPerYear-1 {
		cameYear, frozenYear, i = e.both(yearNumber, i)
		for ; month >= 0; month, m = month-1, m-1 {
			c, f := e.page.liveDays(cameYear, month, now), e.page.liveDays(frozenYear, month, now)
			came, frozen = append(came, c), append(frozen, f)
			if c|f == 0 && m <= startBy {
				slices.Reverse(came)
				slices.Reverse(frozen)
				*h = History{came, frozen}
				return
			}
		}
	}
}

// earliest returns when the first of the buckets expires.
func (e entry) earliest() engine.Deadline {
	earliest := engine.Never
	for i := range e.len() {
		y := e.year(i)
		if y.label() == noLabel {
			continue
		}
		for month := range y.inUse().all {
			earliest = min(earliest, e.page.expiry(y, month))
		}
	}
	return earliest
}

// A tally is what some users add to their table's counts.
type tally struct {
	months int64 // that have a check-in
	bytes  int64 // about how many they take when saved
}

// About what a saved user and a saved year take, beside the name and the months.
const (
	savedUserSize = 2
	savedYearSize = 5
)

// addMonths counts more months of a year, or fewer.
func (t *tally) addMonths(key yearKey, n int) {
	t.bytes += int64(n * daysSize)
	if !key.frozen() {
		t.months += int64(n)
	}
}

func (e entry) tally() (t tally) {
	if e.page == nil {
		return t
	}
	t.bytes = int64(len(e.name()) + savedUserSize + e.len()*savedYearSize)
	for i := range e.len() {
		t.addMonths(e.year(i).key(), e.year(i).inUse().count())
	}
	return t
}
