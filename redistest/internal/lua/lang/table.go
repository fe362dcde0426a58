package lang

import (
	"iter"
	"math"

	glua "github.com/yuin/gopher-lua"
)

// A sparseKey stands for a whole number beyond the end of a table's list.
// gopher-lua would grow the list to reach it, so that t[50000000] = true took
// 800 MB. Under this type it goes in the hash part, as in Lua.
type sparseKey struct{ glua.LNumber }

// listIndex returns key if gopher-lua would keep it in a table's list.
func listIndex(key glua.LValue) (int, bool) {
	n, ok := key.(glua.LNumber)
	if !ok || n < 1 || n >= glua.LNumber(glua.MaxArrayIndex) || n != glua.LNumber(int(n)) {
		return 0, false
	}
	return int(n), true
}

// Get returns t[key], without metamethods.
func Get(t *glua.LTable, key glua.LValue) glua.LValue {
	v := t.RawGet(key)
	if n, ok := key.(glua.LNumber); ok && v == glua.LNil {
		return t.RawGetH(sparseKey{n})
	}
	return v
}

// Set does t[key] = v, without metamethods.
func Set(l *glua.LState, t *glua.LTable, key, v glua.LValue) {
	i, ok := listIndex(key)
	if !ok {
		checkKey(l, key)
		t.RawSet(key, v)
		return
	}
	switch length := t.Len(); {
	case i > length+1:
		t.RawSetH(sparseKey{glua.LNumber(i)}, v)
	case v != glua.LNil:
		t.RawSetInt(i, v)
		extendList(t)
	case i == length:
		// Nils left at the end would slow Len down.
		t.Remove(i)
		for i--; i > 0 && t.RawGetInt(i) == glua.LNil; i-- {
			t.Remove(i)
		}
	case i < length:
		t.RawSetInt(i, v)
	}
}

func checkKey(l *glua.LState, key glua.LValue) {
	if key == glua.LNil {
		Errorf(l, "table index is nil")
	}
	if n, ok := key.(glua.LNumber); ok && math.IsNaN(float64(n)) {
		Errorf(l, "table index is NaN")
	}
}

// extendList moves into t's list the sparse keys that it has grown to meet.
func extendList(t *glua.LTable) {
	for i := t.Len() + 1; ; i++ {
		key := sparseKey{glua.LNumber(i)}
		v := t.RawGetH(key)
		if v == glua.LNil {
			return
		}
		t.RawSetH(key, glua.LNil)
		t.RawSetInt(i, v)
	}
}

// A cursor walks a table: first its list, then other keys in the order they came.
type cursor struct {
	table  *glua.LTable
	stored glua.LValue // the last key, as the table holds it
}

// next returns the next pair, or nils at the end.
func (c *cursor) next() (key, v glua.LValue) {
	if i, ok := listIndex(c.stored); ok && i > c.table.Len() {
		// The list was cut short under the cursor.
		c.stored = glua.LNil
		if length := c.table.Len(); length > 0 {
			c.stored = glua.LNumber(length)
		}
	}
	c.stored, v = c.table.Next(c.stored)
	if sparse, ok := c.stored.(sparseKey); ok {
		return sparse.LNumber, v
	}
	return c.stored, v
}

// Pairs yields the keys and values of t.
func Pairs(t *glua.LTable) iter.Seq2[glua.LValue, glua.LValue] {
	return func(yield func(key, v glua.LValue) bool) {
		c := cursor{t, glua.LNil}
		for {
			key, v := c.next()
			if key == glua.LNil || !yield(key, v) {
				return
			}
		}
	}
}

// Record returns a table of one field.
func Record(l *glua.LState, name string, v glua.LValue) *glua.LTable {
	t := l.CreateTable(0, 1)
	t.RawSetString(name, v)
	return t
}
