package attrs

import "slices"

// A Table holds the attributes of one block of members, with a row for each. Beside
// the rows it keeps a column for each tag and number that any of them has:
//
//	row      0     1     2     3
//	"cafe"   ●           ●          a tag: which rows have it
//	"wifi"               ●     ●
//	rating   4.5   3.0         4.0  a number: its values, and the least and greatest
//
// So one look at a column tests the whole block.
type Table struct {
	tags    tagColumns
	numbers numberColumns
	rows    []Packed
	used    int // rows that are not empty
}

// NewTable returns a table of n empty rows, with memory for room rows in all.
func NewTable(n, room int) *Table { return &Table{rows: make([]Packed, n, room)} }

// Fill replaces all the rows of t, and reuses what memory it can.
func (t *Table) Fill(rows []Packed) {
	*t = Table{tags: tagColumns{columns: t.tags.columns[:0]}, numbers: t.numbers[:0], rows: t.rows[:0]}
	for i, p := range rows {
		t.Append()
		t.Set(i, p)
	}
}

// Empty reports whether every row is.
func (t *Table) Empty() bool { return t.used == 0 }

// At returns row i. Every row of a nil table is empty.
func (t *Table) At(i int) Packed {
	if t == nil {
		return ""
	}
	return t.rows[i]
}

// Set replaces row i.
func (t *Table) Set(i int, p Packed) {
	if old := t.rows[i]; old != "" {
		t.used--
		for name := range old.Tags() {
			t.tags.remove(tagOf(name), i)
		}
		for name := range old.Numbers() {
			t.numbers.remove(name, i)
		}
	}
	t.rows[i] = p
	if p != "" {
		t.used++
		for name := range p.Tags() {
			t.tags.add(tagOf(name), i)
		}
		for name, value := range p.Numbers() {
			t.numbers.add(name, i, value)
		}
	}
}

// Append adds an empty row at the end.
func (t *Table) Append() { t.rows = append(t.rows, "") }

// Move takes a row to another index, and those in between make way.
func (t *Table) Move(from, to int) {
	if from == to {
		return
	}
	s := shiftOf(from, to)
	t.tags.shift(&s)
	t.numbers.shift(&s, from, to)
	moveItem(t.rows, from, to)
}

func moveItem[T any](items []T, from, to int) {
	item := items[from]
	if from < to {
		copy(items[from:to], items[from+1:])
	} else {
		copy(items[to+1:], items[to:from])
	}
	items[to] = item
}

// Delete takes out row i.
func (t *Table) Delete(i int) {
	last := len(t.rows) - 1
	t.Set(i, "")
	t.Move(i, last)
	t.rows = t.rows[:last]
}

// Truncate keeps the first n rows.
func (t *Table) Truncate(n int) {
	for len(t.rows) > n {
		t.Delete(len(t.rows) - 1)
	}
}

// Clone returns a copy of t that shares nothing which can change.
func (t *Table) Clone() *Table {
	return &Table{t.tags.clone(), t.numbers.clone(), slices.Clone(t.rows), t.used}
}

// MayPass is false only if [Table.Select] would find no row. It is quick enough to ask
// of thousands of blocks.
func (t *Table) MayPass(where []Match) bool {
	if t == nil {
		return false
	}
	for i := range where {
		if !t.tags.mayHave(where[i].needs) {
			return false
		}
	}
	return true
}

// Select returns the rows for which every match holds. There must be at least one
// match. A nil table has no such rows.
func (t *Table) Select(where []Match) Rows {
	if t == nil {
		return Rows{}
	}
	rows := rowsBelow(MaxRows)
	for i := range where {
		if m := &where[i]; m.kind == byNumber {
			rows = rows.and(t.numbers.between(m.number, m.low, m.high))
		} else {
			rows = rows.and(t.tags.anyOf(m.anyOf))
		}
		if rows.Empty() {
			break
		}
	}
	return rows
}
