package streaks

import (
	"math/bits"

	"github.com/footfall/footfall/internal/engine"
)

// A monthSet has bit i for the month of a year that has index i.
type monthSet uint16

const allMonths monthSet = 1<<monthsPerYear - 1

func (s monthSet) count() int { return bits.OnesCount16(uint16(s)) }

func (s monthSet) all(yield func(month int) bool) {
	for ; s != 0; s &= s - 1 {
		if !yield(bits.TrailingZeros16(uint16(s))) {
			return
		}
	}
}

// A label says when the months of a year expire. The users of a page whose deadlines agree
// share one, so with one KeepDays a page has a label for each year.
//
// A month's deadline never changes once it is fixed. The first user who needs one fixes it.
type label struct {
	expires [monthsPerYear]engine.Deadline
	fixed   monthSet
	year    uint16
}

// noLabel is the label number of a year in which nothing expires. Others count from 1.
const noLabel = 0

func (l *label) fix(month int, expires engine.Deadline) {
	l.expires[month] = expires
	l.fixed |= 1 << month
}

// absorb gives l the deadlines of other, unless they disagree.
func (l *label) absorb(other *label) (agree bool) {
	if l.year != other.year {
		return false
	}
	for month := range (l.fixed & other.fixed).all {
		if l.expires[month] != other.expires[month] {
			return false
		}
	}
	for month := range other.fixed.all {
		l.fix(month, other.expires[month])
	}
	return true
}

// expiry returns the deadline of a month that has a day.
func (p *page) expiry(y *year, month int) engine.Deadline {
	if y.label() == noLabel {
		return engine.Never
	}
	return p.labels[y.label()-1].expires[month]
}

// liveDays returns a month's days, unless it has expired. The year may be nil.
func (p *page) liveDays(y *year, month int, now engine.Deadline) Days {
	if y == nil || p.expiry(y, month) <= now {
		return 0
	}
	return y.days(month)
}

// setExpiry changes the deadline of one month of a year.
func (p *page) setExpiry(y *year, month int, expires engine.Deadline) {
	wanted := label{year: uint16(y.key().year())}
	wanted.fix(month, expires)
	if y.label() != noLabel && p.labels[y.label()-1].absorb(&wanted) {
		return
	}
	for other := range (y.inUse() &^ wanted.fixed).all {
		wanted.fix(other, p.expiry(y, other))
	}
	y.setLabel(p.labelFor(&wanted))
}

// labelsSearched bounds the search for a label to share. Missing one costs only memory.
const labelsSearched = 64

// labelFor returns the number of a label with the wanted deadlines.
func (p *page) labelFor(wanted *label) uint32 {
	for i := max(0, len(p.labels)-labelsSearched); i < len(p.labels); i++ {
		if p.labels[i].absorb(wanted) {
			return uint32(i + 1)
		}
	}
	p.labels = append(grow(p.labels, 1), *wanted)
	return uint32(len(p.labels))
}
