package collection

import (
	"cmp"
	"iter"
	"slices"
)

// Union returns the members of any of the sets.
func Union(sets []*Set, limits SetLimits) *Set {
	result := new(Set)
	for _, s := range sets {
		for member := range s.Members() {
			result.Add(member, limits)
		}
	}
	return result
}

// Difference returns the members of the first set that no other has.
func Difference(sets []*Set, limits SetLimits) *Set {
	first, others := sets[0], sets[1:]
	// Either look for each member in every other set, or copy the first and strike
	// out the others' members. A lookup costs about half as much as a write.
	var lookups, writes int64
	for _, s := range sets {
		if s.Len() > 0 {
			lookups += int64(first.Len())
			writes += int64(s.Len())
		}
	}
	if lookups/2 > writes {
		result := Union(sets[:1], limits)
		for _, s := range others {
			for member := range s.Members() {
				result.Remove(member)
			}
		}
		return result
	}

	others = slices.DeleteFunc(slices.Clone(others), func(s *Set) bool { return s.Len() == 0 })
	result := new(Set)
	for member := range first.Members() {
		if !slices.ContainsFunc(others, func(s *Set) bool { return s.Has(member) }) {
			result.Add(member, limits)
		}
	}
	return result
}

// Common yields the members that all the sets have, in the order of the
// smallest. It sorts sets by size.
func Common(sets []*Set) iter.Seq[string] {
	slices.SortStableFunc(sets, func(a, b *Set) int { return cmp.Compare(a.Len(), b.Len()) })
	return func(yield func(string) bool) {
		for member := range sets[0].Members() {
			missing := slices.ContainsFunc(sets[1:], func(s *Set) bool { return !s.Has(member) })
			if !missing && !yield(member) {
				return
			}
		}
	}
}

// Intersection returns the set of what Common yields.
func Intersection(sets []*Set, limits SetLimits) *Set {
	common := Common(sets)
	result := &Set{form: min(sets[0].form, listpack)}
	allInts := true
	for member := range common {
		result.Add(member, limits)
		_, isInt := asInt(member)
		allInts = allInts && isInt
	}
	if allInts && result.Len() <= limits.Ints {
		result.convert(intset)
	}
	return result
}
