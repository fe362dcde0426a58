package attrs

import (
	"math/bits"
	"slices"
	"strings"
)

// tagColumns says which rows of a table have each tag.
type tagColumns struct {
	// filter is a Bloom filter of the tags. A search for a rare tag passes most
	// blocks after reading one word of it.
	filter  [filterWords]uint64
	dropped int         // columns that have gone, but are still in the filter
	columns []tagColumn // in order of hash
}

type tagColumn struct {
	tag
	rows Rows
}

// filterWords lets through about 3% of the absent tags when each of a block's
// members has a tag of its own.
const filterWords = 16

// A probe is the two bits that stand for a tag in a filter, and their word.
type probe struct {
	word uint32
	bits uint64
}

func (t tag) probe() probe {
	return probe{t.hash % filterWords, 1<<(t.hash>>8%wordBits) | 1<<(t.hash>>16%wordBits)}
}

func (c *tagColumns) mayHave(p probe) bool { return c.filter[p.word%filterWords]&p.bits == p.bits }

// find returns the index of t's column, or else where that would go.
func (c *tagColumns) find(t tag) (i int, found bool) {
	for end := len(c.columns); i < end; {
		if middle := (i + end) >> 1; c.columns[middle].hash < t.hash {
			i = middle + 1
		} else {
			end = middle
		}
	}
	for ; i < len(c.columns) && c.columns[i].hash == t.hash; i++ {
		if c.columns[i].name == t.name {
			return i, true
		}
	}
	return i, false
}

func (c *tagColumns) anyOf(tags []tag) (rows Rows) {
	for _, t := range tags {
		if !c.mayHave(t.probe()) {
			continue
		}
		if i, found := c.find(t); found {
			rows = rows.or(c.columns[i].rows)
		}
	}
	return rows
}

func (c *tagColumns) add(t tag, at int) {
	i, found := c.find(t)
	if !found {
		t.name = strings.Clone(t.name) // or it would keep its first member's data alive
		c.columns = slices.Insert(c.columns, i, tagColumn{tag: t})
		c.admit(t)
	}
	c.columns[i].rows = c.columns[i].rows.or(row(at))
}

func (c *tagColumns) admit(t tag) {
	p := t.probe()
	c.filter[p.word] |= p.bits
}

func (c *tagColumns) remove(t tag, at int) {
	i, found := c.find(t)
	if !found {
		return // the row had the tag twice
	}
	c.columns[i].rows = c.columns[i].rows.except(row(at))
	if !c.columns[i].rows.Empty() {
		return
	}
	c.columns = slices.Delete(c.columns, i, i+1)
	c.dropped++
	if c.dropped > len(c.columns)/4 {
		c.filter, c.dropped = [filterWords]uint64{}, 0
		for _, column := range c.columns {
			c.admit(column.tag)
		}
	}
}

func (c *tagColumns) shift(s *shift) {
	for i := range c.columns {
		if rows := &c.columns[i].rows; rows.meets(s.affected) {
			*rows = s.apply(*rows)
		}
	}
}

func (c *tagColumns) clone() tagColumns {
	return tagColumns{c.filter, c.dropped, slices.Clone(c.columns)}
}

// numberColumns has the values of each number in a table, in order of name.
type numberColumns []numberColumn

type numberColumn struct {
	name        string
	least, most float64
	rows        Rows
	values      []float64 // one for each of those rows
}

func (c numberColumns) find(name string) (i int, found bool) {
	return slices.BinarySearchFunc(c, name, func(column numberColumn, name string) int {
		return strings.Compare(column.name, name)
	})
}

func (c numberColumns) between(name string, low, high float64) Rows {
	i, found := c.find(name)
	if !found || c[i].most < low || c[i].least > high {
		return Rows{}
	}
	column := &c[i]
	if low <= column.least && column.most <= high {
		return column.rows
	}
	half := bits.OnesCount64(column.rows.low)
	return Rows{
		inRange(column.rows.low, column.values[:half], low, high),
		inRange(column.rows.high, column.values[half:], low, high),
	}
}

// inRange returns the bits of word whose values are from low to high. There is a value
// for each bit that is set.
func inRange(word uint64, values []float64, low, high float64) (passing uint64) {
	for _, value := range values {
		bit := word & -word
		word ^= bit
		if value < low {
			bit = 0
		}
		if value > high {
			bit = 0
		}
		passing |= bit
	}
	return passing
}

func (c *numberColumns) add(name string, at int, value float64) {
	i, found := c.find(name)
	if !found {
		*c = slices.Insert(*c, i, numberColumn{name: strings.Clone(name), least: value, most: value})
	}
	column := &(*c)[i]
	column.values = slices.Insert(column.values, column.indexOf(at), value)
	column.rows = column.rows.or(row(at))
	column.least, column.most = min(column.least, value), max(column.most, value)
}

func (c *numberColumns) remove(name string, at int) {
	i, _ := c.find(name)
	column := &(*c)[i]
	j := column.indexOf(at)
	value := column.values[j]
	column.values = slices.Delete(column.values, j, j+1)
	column.rows = column.rows.except(row(at))
	switch {
	case column.rows.Empty():
		*c = slices.Delete(*c, i, i+1)
	case (value == column.least || value == column.most) && !slices.Contains(column.values, value):
		column.least, column.most = slices.Min(column.values), slices.Max(column.values)
	}
}

// indexOf returns where the value of a row is, or would go.
func (c *numberColumn) indexOf(at int) int { return c.rows.Below(at).Len() }

func (c numberColumns) shift(s *shift, from, to int) {
	for i := range c {
		column := &c[i]
		hasValue, was := column.rows.meets(s.from), column.indexOf(from)
		column.rows = s.apply(column.rows)
		if hasValue {
			moveItem(column.values, was, column.indexOf(to))
		}
	}
}

func (c numberColumns) clone() numberColumns {
	c = slices.Clone(c)
	for i := range c {
		c[i].values = slices.Clone(c[i].values)
	}
	return c
}
