package transfer

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Leftover is a redisstore.LeftBehind.
type Leftover struct {
	Count       int
	Shape, Type string
}

const (
	maxShapes    = 10_000 // that are counted apart
	maxSiblings  = 12     // shapes with one first word, before they are listed as one
	maxLeftovers = 50     // that are listed, apart from one for the rest of each type
)

// leftovers counts the keys that a copy leaves behind, in bounded memory.
type leftovers map[group]tally

type group struct{ shape, ofType string }

type tally struct {
	count   int
	example string
}

func (l *leftovers) add(key, ofType string) {
	if *l == nil {
		*l = leftovers{}
	}
	g := group{shapeOf(key), ofType}
	if _, known := (*l)[g]; !known && len(*l) >= maxShapes {
		g.shape = "*"
	}
	l.count(g, tally{1, key})
}

func (l leftovers) count(g group, more tally) {
	l[g] = tally{l[g].count + more.count, more.example}
}

// shapeOf puts "*" for the words of a key that look like IDs, dates or Subs. Of the first word
// it keeps the start, so "shop:7:name" and "user_7" become "shop:*:name" and "user_*".
func shapeOf(key string) string {
	words := strings.Split(key, ":")
	first := firstWord(words)
	for i, word := range words {
		switch at := strings.IndexAny(word, "0123456789{"); {
		case isSubWord(word):
			words[i] = "sub(*)"
		case at >= 0 && i == first:
			words[i] = word[:at] + "*"
		case at >= 0:
			words[i] = "*"
		}
	}
	return strings.Join(words, ":")
}

func isSubWord(word string) bool {
	return strings.HasPrefix(word, "sub(") && strings.HasSuffix(word, ")")
}

// firstWord returns where a key's own words start, after those of its Subs.
func firstWord(words []string) int {
	return max(0, slices.IndexFunc(words, func(word string) bool { return !isSubWord(word) }))
}

// family returns the group of every key that has g's first word.
func (g group) family() group {
	words := strings.Split(g.shape, ":")
	if kept := firstWord(words) + 1; kept < len(words) {
		g.shape = strings.Join(words[:kept], ":") + ":*"
	}
	return g
}

// list returns the largest groups first. A key that is alone in its group stands for itself.
func (l leftovers) list() []Leftover {
	siblings := map[group]int{}
	for g := range l {
		siblings[g.family()]++
	}
	joined := leftovers{}
	for g, t := range l {
		if siblings[g.family()] > maxSiblings {
			g = g.family()
		}
		joined.count(g, t)
	}
	listed := leftovers{}
	for i, g := range joined.inOrder() {
		t := joined[g]
		if i >= maxLeftovers {
			g.shape = "*"
		}
		listed.count(g, t)
	}
	var list []Leftover
	for _, g := range listed.inOrder() {
		t := listed[g]
		if t.count == 1 {
			g.shape = t.example
		}
		list = append(list, Leftover{t.count, g.shape, g.ofType})
	}
	return list
}

func (l leftovers) inOrder() []group {
	return slices.SortedFunc(maps.Keys(l), func(a, b group) int {
		return cmp.Or(cmp.Compare(l[b].count, l[a].count), cmp.Compare(a.shape, b.shape), cmp.Compare(a.ofType, b.ofType))
	})
}
