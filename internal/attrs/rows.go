package attrs

import (
	"iter"
	"math/bits"
)

// MaxRows is the most rows that a [Table] can have.
const MaxRows = 2 * wordBits

const wordBits = 64

// Rows is a set of a table's rows, with a bit for each.
type Rows struct{ low, high uint64 }

// rowsBelow returns the first n rows.
func rowsBelow(n int) Rows {
	if n < wordBits {
		return Rows{1<<uint(n) - 1, 0}
	}
	return Rows{1<<wordBits - 1, 1<<uint(n-wordBits) - 1}
}

// row returns row i alone. A shift by a word or more gives zero, as does one that wraps.
func row(i int) Rows { return Rows{1 << uint(i), 1 << uint(i-wordBits)} }

func (r Rows) and(s Rows) Rows    { return Rows{r.low & s.low, r.high & s.high} }
func (r Rows) or(s Rows) Rows     { return Rows{r.low | s.low, r.high | s.high} }
func (r Rows) except(s Rows) Rows { return Rows{r.low &^ s.low, r.high &^ s.high} }
func (r Rows) meets(s Rows) bool  { return !r.and(s).Empty() }

// Empty reports whether there are no rows.
func (r Rows) Empty() bool { return r.low|r.high == 0 }

// Len returns the number of rows.
func (r Rows) Len() int { return bits.OnesCount64(r.low) + bits.OnesCount64(r.high) }

// Below returns the rows that are below n.
func (r Rows) Below(n int) Rows { return r.and(rowsBelow(n)) }

// From returns the rows from n on, renumbered so that n is zero.
func (r Rows) From(n int) Rows {
	if n >= wordBits {
		return Rows{r.high >> uint(n-wordBits), 0}
	}
	return Rows{r.low>>uint(n) | r.high<<uint(wordBits-n), r.high >> uint(n)}
}

// Word returns the 64 rows from n on, as its bits.
func (r Rows) Word(n int) uint64 { return r.From(n).low }

// All yields the rows in order.
func (r Rows) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for half, word := range [...]uint64{r.low, r.high} {
			for ; word != 0; word &= word - 1 {
				if !yield(half*wordBits + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// A shift is one row's move to another place, for which those in between make way.
type shift struct {
	from, to Rows
	affected Rows // both of those, and the rows between them
	upward   bool
}

func shiftOf(from, to int) shift {
	affected := rowsBelow(max(from, to) + 1).except(rowsBelow(min(from, to)))
	return shift{row(from), row(to), affected, from < to}
}

// apply returns where the rows are after the shift.
func (s *shift) apply(r Rows) Rows {
	between := r.and(s.affected).except(s.from)
	if s.upward {
		between = between.From(1)
	} else {
		between = Rows{between.low << 1, between.high<<1 | between.low>>(wordBits-1)}
	}
	after := r.except(s.affected).or(between)
	if r.meets(s.from) {
		return after.or(s.to)
	}
	return after
}
