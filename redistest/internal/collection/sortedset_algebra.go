package collection

import (
	"cmp"
	"iter"
	"math"
	"slices"
)

// A Source is a SortedSet, or a Set whose members all score 1.
type Source interface {
	Len() int
	Score(member string) (score float64, ok bool)
	Scores() iter.Seq2[string, float64]
}

// Score returns 1, and whether member is in the set.
func (s *Set) Score(member string) (score float64, ok bool) { return 1, s.Has(member) }

// Scores yields each member with the score 1.
func (s *Set) Scores() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for member := range s.Members() {
			if !yield(member, 1) {
				return
			}
		}
	}
}

// An Input is a Source, and the weight that its scores are multiplied by.
type Input struct {
	Source
	Weight float64
}

// An Aggregate says how the scores that a member has in several inputs become one.
type Aggregate int

// Count is a Sum in which every score is 1.
const (
	Sum Aggregate = iota
	Min
	Max
	Count
)

func (a Aggregate) weigh(score float64, in Input) float64 {
	if a == Count {
		return in.Weight
	}
	return float64(score * in.Weight) // the conversion forbids a fused multiply-add
}

// merge folds one more weighted score, which may be NaN, into a total.
func (a Aggregate) merge(total, score float64) float64 {
	switch {
	case a == Sum, a == Count:
		return zeroIfNaN(total + score)
	case a == Min && score < total, a == Max && score > total:
		return score
	}
	return total
}

func zeroIfNaN(score float64) float64 {
	if math.IsNaN(score) {
		return 0
	}
	return score
}

// sortBySize puts the inputs in the order in which Redis adds their scores,
// which decides how a sum is rounded.
func sortBySize(inputs []Input) {
	slices.SortStableFunc(inputs, func(a, b Input) int { return cmp.Compare(a.Len(), b.Len()) })
}

// Union returns the members of any of the inputs, which it reorders.
func (a Aggregate) Union(inputs []Input) []Scored {
	sortBySize(inputs)
	var items []Scored
	indexes := make(map[string]int, inputs[len(inputs)-1].Len())
	for _, in := range inputs {
		for member, score := range in.Scores() {
			score = zeroIfNaN(a.weigh(score, in))
			if i, ok := indexes[member]; ok {
				items[i].Score = a.merge(items[i].Score, score)
			} else {
				indexes[member] = len(items)
				items = append(items, Scored{member, score})
			}
		}
	}
	return items
}

// Intersection yields the members of all of the inputs, which it reorders.
func (a Aggregate) Intersection(inputs []Input) iter.Seq[Scored] {
	sortBySize(inputs)
	return func(yield func(Scored) bool) {
		for member, score := range inputs[0].Scores() {
			total, inAll := a.mergeAll(zeroIfNaN(a.weigh(score, inputs[0])), member, inputs[1:])
			if inAll && !yield(Scored{member, total}) {
				return
			}
		}
	}
}

// mergeAll folds the score of member in each input into a total, if each has one.
func (a Aggregate) mergeAll(total float64, member string, inputs []Input) (_ float64, inAll bool) {
	for _, in := range inputs {
		score, ok := in.Score(member)
		if !ok {
			return 0, false
		}
		total = a.merge(total, a.weigh(score, in))
	}
	return total, true
}

// Subtract returns the entries of the first input whose members no other has.
// It ignores the weights.
func Subtract(inputs []Input) []Scored {
	first := inputs[0]
	// Walk a smaller input, and look in a larger one, so that no input costs more
	// than the lesser of the two sizes.
	struck := map[string]bool{}
	var larger []Input
	for _, in := range inputs[1:] {
		if in.Len() >= first.Len() {
			larger = append(larger, in)
			continue
		}
		for member := range in.Scores() {
			struck[member] = true
		}
	}

	var items []Scored
	for member, score := range first.Scores() {
		has := func(in Input) bool {
			_, ok := in.Score(member)
			return ok
		}
		if !struck[member] && !slices.ContainsFunc(larger, has) {
			items = append(items, Scored{member, score})
		}
	}
	return items
}
