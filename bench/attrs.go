package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tidwall/rtree"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/dataset"
)

// A shop is a place's attributes as the peer keeps them: beside the point, with each
// tag as a small number.
type shop struct {
	name     string
	category uint16 // an index of categories
	brand    uint16 // one of 1,000, all equally common
	rating   float64
}

type category struct {
	tag   string
	share float64 // of all shops
}

var categories = []category{{"cafe", 0.1}, {"museum", 0.01}, {"zoo", 0.001}, {"other", 0.889}}

const brands = 1000

func randomShop(r *rand.Rand, name string) shop {
	s := shop{name: strings.Clone(name), brand: uint16(r.IntN(brands)), rating: 5 * r.Float64()}
	for left := r.Float64(); int(s.category) < len(categories)-1 && left >= categories[s.category].share; s.category++ {
		left -= categories[s.category].share
	}
	return s
}

func (s shop) withCategory() geo.Attrs {
	return geo.Attrs{Tags: []string{categories[s.category].tag}, Numbers: map[string]float64{"rating": s.rating}}
}

func (s shop) withBrand() geo.Attrs { return geo.Attrs{Tags: []string{brandTag(s.brand)}} }

func brandTag(brand uint16) string { return "brand " + strconv.Itoa(int(brand)) }

// A mall is the same shops in an index and in the peer.
type mall struct {
	venues []dataset.Venue // as snapped to the grid
	shops  []shop          // beside them
	index  *geo.Index
	tree   *rtree.RTreeG[shop]
}

// lazyMall returns a function that builds a mall when a row first needs it.
func lazyMall(venues func() []dataset.Venue, attrsOf func(shop) geo.Attrs) func() *mall {
	return sync.OnceValue(func() *mall {
		r := rand.New(rand.NewPCG(22, 22))
		m := &mall{venues: snapped(venues()), index: new(geo.Index), tree: new(rtree.RTreeG[shop])}
		for _, v := range m.venues {
			s := randomShop(r, v.ID)
			m.shops = append(m.shops, s)
			must(m.index.Set(v.ID, v.Point, attrsOf(s)))
			m.tree.Insert(cornerAt(v.Point), cornerAt(v.Point), s)
		}
		return m
	})
}

func cornerAt(p geo.Point) [2]float64 { return [2]float64{p.Lon, p.Lat} }

// attributes times searches and moves with attributes, among the places and among a
// million made-up points.
func (b *bench) attributes(p places) {
	b.attributesAmong("the "+p.name, func() []dataset.Venue { return p.all })
	n := b.scaled(1_000_000)
	b.attributesAmong(quantity(n)+" points", func() []dataset.Venue { return townspeople(n) })
	b.countAfterWrite(n)
}

func (b *bench) attributesAmong(name string, venues func() []dataset.Venue) {
	m := lazyMall(venues, shop.withCategory)
	for i, c := range categories[:len(categories)-1] {
		b.nearestWhere(fmt.Sprintf("%s with a tag that %v%% have", name, 100*c.share), m,
			geo.Tagged(c.tag), func(s shop) bool { return int(s.category) == i })
	}
	b.nearestWhere(name+" with a number in its top 10%", m,
		geo.Between("rating", 4.5, 5), func(s shop) bool { return 4.5 <= s.rating })
	b.nearestWhere(name+" with a number in its middle 1%", m,
		geo.Between("rating", 2.475, 2.525), func(s shop) bool { return 2.475 <= s.rating && s.rating <= 2.525 })
	b.movesWithAttrs(name+" by 30 m, with a tag and a number", m)

	const brand = 7
	m = lazyMall(venues, shop.withBrand)
	b.nearestWhere(name+" with one of 1k tags", m, geo.Tagged(brandTag(brand)), func(s shop) bool { return s.brand == brand })
	b.movesWithAttrs(name+" by 30 m, with one of 1k tags", m)
}

// nearestWhere times a search for the nearest shops that pass a match, which keep spells
// out for the peer.
func (b *bench) nearestWhere(what string, build func() *mall, match geo.Match, keep func(shop) bool) {
	const limit = 20
	name := fmt.Sprintf("find the nearest %d of %s", limit, what)
	if !b.wants(name) {
		return
	}
	m, where := build(), []geo.Match{match}
	centres := centresOf(m.venues, min(b.scaled(2000), 200))
	var hits []geo.Hit
	sideOf := func(name string, find func(geo.Point)) side {
		return side{
			name: name,
			run: func() {
				for _, c := range centres {
					find(c)
				}
			},
			answer: func() string {
				return describe(m.index, centres, func(c geo.Point) (members []string) {
					find(c)
					for _, h := range hits {
						members = append(members, h.Member)
					}
					return members
				})
			},
		}
	}
	b.time(workload{
		name: name, items: len(centres),
		ours: sideOf("", func(c geo.Point) {
			hits = must(m.index.AppendSearch(hits[:0], geo.Query{Center: c, Limit: limit, Where: where}))
		}),
		peers: []side{sideOf("rtree", func(c geo.Point) { hits = m.nearestInTree(hits[:0], c, limit, keep) })},
	})
}

// nearestInTree is the tree's best-first search. It measures no shop that fails, and
// leaves those to the last.
func (m *mall) nearestInTree(dst []geo.Hit, c geo.Point, limit int, keep func(shop) bool) []geo.Hit {
	m.tree.Nearby(
		func(lo, hi [2]float64, s shop, item bool) float64 {
			if item && !keep(s) {
				return math.Inf(1)
			}
			return distanceToNode(c, lo, hi, item)
		},
		func(at, _ [2]float64, s shop, d float64) bool {
			if math.IsInf(d, 1) {
				return false
			}
			dst = append(dst, geo.Hit{Member: s.name, Point: geo.Point{Lon: at[0], Lat: at[1]}, Distance: geo.Distance(d)})
			return len(dst) < limit
		})
	return dst
}

// movesWithAttrs takes some shops a step away and back. The peer is told where each
// was, which an app would have to look up.
func (b *bench) movesWithAttrs(what string, build func() *mall) {
	name := "move one of " + what
	if !b.wants(name) {
		return
	}
	m := build()
	here := m.venues[:min(len(m.venues), b.scaled(50_000))]
	there := snapped(stepped(here))
	thereAndBack := func(move func(i int, from, to geo.Point)) func() {
		return func() {
			for i := range here {
				move(i, here[i].Point, there[i].Point)
			}
			for i := range here {
				move(i, there[i].Point, here[i].Point)
			}
		}
	}
	b.time(workload{
		name: name, items: 2 * len(here),
		ours: side{
			run:    thereAndBack(func(i int, _, to geo.Point) { must(m.index.Add(here[i].ID, to)) }),
			answer: func() string { return fmt.Sprint(m.index.Len()) },
		},
		peers: []side{{
			name: "rtree",
			run: thereAndBack(func(i int, from, to geo.Point) {
				m.tree.Replace(cornerAt(from), cornerAt(from), m.shops[i], cornerAt(to), cornerAt(to), m.shops[i])
			}),
			answer: func() string { return fmt.Sprint(m.tree.Len()) },
		}},
	})
}

// countAfterWrite moves a member before each count of a viewport, so no count can be
// left over from the one before.
func (b *bench) countAfterWrite(n int) {
	name := "move one of " + quantity(n) + " points, and count a viewport"
	if !b.wants(name) {
		return
	}
	const west, south, east, north = 120.14, 30.26, 120.16, 30.28
	all := snapped(townspeople(n))
	x, tree := indexOf(all), newTree(all)
	here := all[:min(n, 10)]
	from, to := slices.Concat(here, snapped(stepped(here))), slices.Concat(snapped(stepped(here)), here)

	b.time(workload{
		name: name, items: len(to),
		ours: repeated("", 1, func() (sum int64) {
			for _, v := range to {
				must(x.Add(v.ID, v.Point))
				sum += int64(must(x.Count(geo.Query{Within: geo.Bounds(west, south, east, north)})))
			}
			return sum
		}),
		peers: []side{repeated("rtree", 1, func() (sum int64) {
			for i, v := range to {
				was, is := cornerAt(from[i].Point), cornerAt(v.Point)
				tree.Replace(was, was, v.ID, is, is, v.ID)
				tree.Search([2]float64{west, south}, [2]float64{east, north}, func(_, _ [2]float64, _ string) bool {
					sum++
					return true
				})
			}
			return sum
		})},
	})
}
