package lang

import (
	"fmt"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

func (s *State) openTable() {
	s.Library("table", Functions{
		"concat":   join,
		"foreach":  s.forEach,
		"foreachi": s.forEachIndex,
		"getn":     func(l *glua.LState) int { return Return(l, glua.LNumber(checkTable(l).Len())) },
		"insert":   s.insert,
		"maxn":     maxKey,
		"remove":   s.remove,
		"setn":     func(l *glua.LState) int { Errorf(l, "'setn' is obsolete"); return 0 },
		"sort":     s.sort,
	})
}

func join(l *glua.LState) int {
	separator := ""
	if l.Get(2) != glua.LNil {
		separator = CheckString(l, 2)
	}
	t := checkTable(l)
	first, last := OptInt(l, 3, 1), OptInt(l, 4, t.Len())
	var parts []string
	var size int64
	for i := first; i <= last; i++ {
		v := Get(t, glua.LNumber(i))
		text, ok := ToString(v)
		if !ok {
			Errorf(l, "invalid value (%s) at index %d in table for 'concat'", v.Type(), i)
		}
		parts = append(parts, text)
		size += int64(len(text) + len(separator))
	}
	CheckLength(l, size)
	return Return(l, glua.LString(strings.Join(parts, separator)))
}

func (s *State) forEach(l *glua.LState) int {
	t, f := checkTable(l), checkFunction(l, 2)
	for key, v := range Pairs(t) {
		if result := s.call(l, f, key, v); result != glua.LNil {
			return Return(l, result)
		}
	}
	return 0
}

func (s *State) forEachIndex(l *glua.LState) int {
	t, f := checkTable(l), checkFunction(l, 2)
	for i := range t.Len() {
		if result := s.call(l, f, glua.LNumber(i+1), t.RawGetInt(i+1)); result != glua.LNil {
			return Return(l, result)
		}
	}
	return 0
}

func (s *State) insert(l *glua.LState) int {
	t := s.checkWritable(l)
	end := t.Len() + 1
	place := end
	if l.GetTop() == 3 {
		place = CheckInt(l, 2)
	} else if l.GetTop() != 2 {
		Errorf(l, "wrong number of arguments to 'insert'")
	}
	for i := end; i > place; i-- {
		s.Tick(l)
		Set(l, t, glua.LNumber(i), Get(t, glua.LNumber(i-1)))
	}
	Set(l, t, glua.LNumber(place), l.Get(-1))
	return 0
}

func (s *State) remove(l *glua.LState) int {
	t := s.checkWritable(l)
	place := OptInt(l, 2, t.Len())
	if place < 1 || place > t.Len() {
		return 0
	}
	return Return(l, t.Remove(place))
}

func maxKey(l *glua.LState) int {
	var largest glua.LNumber
	for key := range Pairs(checkTable(l)) {
		if n, ok := key.(glua.LNumber); ok {
			largest = max(largest, n)
		}
	}
	return Return(l, largest)
}

// A sorter is Sedgewick's quicksort with a median of three, which leaves equal
// items in the order that Lua does.
type sorter struct {
	l    *glua.LState
	list *glua.LTable
	less func(a, b glua.LValue) bool
}

func (s *State) sort(l *glua.LState) int {
	q := sorter{l: l, list: s.checkWritable(l)}
	q.less = func(a, b glua.LValue) bool {
		ordered := glua.LVCanConvToString(a) || l.GetMetaField(a, "__lt") != glua.LNil
		if a.Type() != b.Type() || !ordered {
			Raise(l, fmt.Sprintf("attempt to compare %s with %s", a.Type(), b.Type()))
		}
		return l.LessThan(a, b)
	}
	if l.Get(2) != glua.LNil {
		f := checkFunction(l, 2)
		q.less = func(a, b glua.LValue) bool { return glua.LVAsBool(s.call(l, f, a, b)) }
	}
	q.sort(1, q.list.Len())
	return 0
}

func (q sorter) at(i int) glua.LValue { return q.list.RawGetInt(i) }

func (q sorter) swap(i, j int) {
	a, b := q.at(i), q.at(j)
	q.list.RawSetInt(i, b)
	q.list.RawSetInt(j, a)
}

// order swaps two items if they are out of order, and reports whether it did.
func (q sorter) order(i, j int) bool {
	if !q.less(q.at(j), q.at(i)) {
		return false
	}
	q.swap(i, j)
	return true
}

func (q sorter) sort(low, high int) {
	for low < high {
		q.order(low, high)
		middle := (low + high) / 2
		if high-low > 1 && !q.order(low, middle) {
			q.order(middle, high)
		}
		if high-low <= 2 {
			return
		}
		// Recurring on the smaller part keeps the stack shallow.
		pivot := q.partition(low, middle, high)
		if pivot-low < high-pivot {
			q.sort(low, pivot-1)
			low = pivot + 1
		} else {
			q.sort(pivot+1, high)
			high = pivot - 1
		}
	}
}

// partition splits a range about its middle item, and returns where that ends up.
func (q sorter) partition(low, middle, high int) int {
	pivot := q.at(middle)
	q.swap(middle, high-1)
	for i, j := low+1, high-2; ; i, j = i+1, j-1 {
		for ; q.less(q.at(i), pivot); i++ {
			q.checkOrder(i <= high)
		}
		for ; q.less(pivot, q.at(j)); j-- {
			q.checkOrder(j >= low)
		}
		if j < i {
			q.swap(high-1, i)
			return i
		}
		q.swap(i, j)
	}
}

func (q sorter) checkOrder(inRange bool) {
	if !inRange {
		Errorf(q.l, "invalid order function for sorting")
	}
}
