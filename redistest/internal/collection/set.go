package collection

import (
	"iter"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/scanmap"
)

// A Set is a set of strings. The zero Set is an empty intset.
//
//	intset ──a member that is no integer──▶ listpack
//	   │                                       │
//	   └──too many──▶ hashtable ◀──too many, or too long
type Set struct {
	form    setForm
	ints    []int64                // an intset's members, in order of value
	members []string               // a listpack's, in the order they came
	table   *scanmap.Map[struct{}] // a hashtable's
}

type setForm int

const (
	intset setForm = iota
	listpack
	hashtable
)

// SetLimits say how large a set may grow as a listpack, and as an intset.
type SetLimits struct {
	Limits
	Ints int
}

// Type returns the name that TYPE gives.
func (*Set) Type() string { return "set" }

// Empty reports whether there are no entries.
func (s *Set) Empty() bool { return s.Len() == 0 }

// Encoding returns the name that OBJECT ENCODING gives.
func (s *Set) Encoding() string {
	return [...]string{intset: "intset", listpack: "listpack", hashtable: "hashtable"}[s.form]
}

// Len returns the number of members.
func (s *Set) Len() int {
	if s.form == hashtable {
		return s.table.Len()
	}
	return len(s.ints) + len(s.members)
}

// find returns the index of a member in a set that is no hashtable.
func (s *Set) find(member string) (i int, found bool) {
	if s.form == listpack {
		i = slices.Index(s.members, member)
		return i, i >= 0
	}
	n, ok := asInt(member)
	if !ok {
		return 0, false
	}
	return slices.BinarySearch(s.ints, n)
}

// at returns the member at an index in a set that is no hashtable.
func (s *Set) at(i int) string {
	if s.form == listpack {
		return s.members[i]
	}
	return strconv.FormatInt(s.ints[i], 10)
}

// Has reports whether member is in the set.
func (s *Set) Has(member string) (found bool) {
	if s.form == hashtable {
		_, found = s.table.Get(member)
	} else {
		_, found = s.find(member)
	}
	return found
}

// Members yields the members. The set must not change meanwhile.
func (s *Set) Members() iter.Seq[string] {
	if s.form == hashtable {
		return keys(s.table.All())
	}
	return func(yield func(string) bool) {
		for i := range s.Len() {
			if !yield(s.at(i)) {
				return
			}
		}
	}
}

// Expect settles the encoding for members that are about to be added. Like
// Redis, it takes each for a new one, and judges a new set by the first.
func (s *Set) Expect(members []string, limits SetLimits) {
	if s.form == intset && s.Len() == 0 {
		if _, isInt := asInt(members[0]); !isInt || len(members) > limits.Ints {
			s.form = listpack
		}
	}
	if s.form == intset && len(members) > limits.Ints || s.form == listpack && len(members) > limits.Entries {
		s.convert(hashtable)
	}
}

// Add adds a member, and reports whether it is new.
func (s *Set) Add(member string, limits SetLimits) bool {
	if s.form == hashtable {
		return s.table.Put(member, struct{}{})
	}
	i, found := s.find(member)
	if found {
		return false
	}
	n, isInt := asInt(member)
	switch {
	case s.form == intset && isInt:
		s.ints = slices.Insert(s.ints, i, n)
		if len(s.ints) > limits.Ints {
			s.convert(hashtable)
		}
	case limits.holds(s.Len()+1, member) && s.longestInt() <= limits.Value:
		s.convert(listpack)
		s.members = append(s.members, member)
	default:
		s.convert(hashtable)
		s.table.Put(member, struct{}{})
	}
	return true
}

// longestInt returns the length as text of the longest member of an intset.
func (s *Set) longestInt() int {
	if len(s.ints) == 0 {
		return 0
	}
	return max(len(s.at(0)), len(s.at(len(s.ints)-1)))
}

// Remove removes a member, and reports whether it was there.
func (s *Set) Remove(member string) bool {
	if s.form == hashtable {
		return s.table.Delete(member)
	}
	i, found := s.find(member)
	switch {
	case found && s.form == intset:
		s.ints = slices.Delete(s.ints, i, i+1)
	case found:
		s.members = slices.Delete(s.members, i, i+1)
	}
	return found
}

// convert moves the members to another form, which must be able to hold them.
func (s *Set) convert(form setForm) {
	if s.form == form {
		return
	}
	members := slices.Collect(s.Members())
	*s = Set{form: form}
	switch form {
	case intset:
		for _, member := range members {
			n, _ := asInt(member)
			s.ints = append(s.ints, n)
		}
		slices.Sort(s.ints)
	case listpack:
		s.members = members
	case hashtable:
		s.table = new(scanmap.Map[struct{}])
		for _, member := range members {
			s.table.Put(member, struct{}{})
		}
	}
}

// Repack builds a hashtable afresh, as a listpack if that can hold it.
func (s *Set) Repack(limits SetLimits) {
	if s.form != hashtable {
		return
	}
	packed := Set{form: listpack}
	for member := range s.Members() {
		packed.Add(member, limits)
	}
	*s = packed
}

// Clone returns an independent copy of s.
func (s *Set) Clone() keyspace.Value {
	if s.form == hashtable {
		return &Set{form: hashtable, table: new(s.table.Clone())}
	}
	return &Set{form: s.form, ints: slices.Clone(s.ints), members: slices.Clone(s.members)}
}

// Random returns any member of a set that is not empty.
func (s *Set) Random(r *rand.Rand) string {
	if s.form == hashtable {
		return randomKey(s.table, r)
	}
	return s.at(r.IntN(s.Len()))
}
