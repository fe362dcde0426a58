package geocore

import (
	"slices"

	"github.com/footfall/footfall/internal/attrs"
	"github.com/footfall/footfall/internal/spatial"
)

// A Pager returns the matches of one moment and, if asked, their attributes by member.
// [Reading.Search] is one.
type Pager func(q spatial.Query, withAttrs bool) ([]spatial.Match, map[string]attrs.Packed, error)

// geoHit stands for geo.Hit, which this package cannot import.
type geoHit[P spatial.GeoPoint, D ~float64, A geoAttrs] interface {
	~struct {
		Member   string
		Point    P
		Distance D
		Attrs    *A `json:",omitempty"`
	}
}

// geoAttrs stands for geo.Attrs.
type geoAttrs interface {
	~struct {
		Tags    []string           `json:"tags,omitempty"`
		Numbers map[string]float64 `json:"numbers,omitempty"`
		Data    string             `json:"data,omitempty"`
	}
}

// AppendHits appends the answer to a valid query to some geo.Hits. It asks for one page or, if
// filter is not nil, for ever longer ones. On an error it returns dst unchanged.
func AppendHits[H geoHit[P, D, A], P spatial.GeoPoint, D ~float64, A geoAttrs](
	dst []H, q spatial.Query, filter func(member string) bool, withAttrs bool, search Pager,
) ([]H, error) {
	var packed map[string]attrs.Packed // of the latest page
	matches, err := spatial.Kept(q, filter, func(page spatial.Query) (matches []spatial.Match, err error) {
		matches, packed, err = search(page, withAttrs)
		return matches, err
	})
	if err != nil {
		return dst, err
	}
	all := slices.Grow(dst, len(matches))[:len(dst)+len(matches)]
	hits := all[len(dst):]
	if !withAttrs {
		for i := range matches {
			m := &matches[i]
			hits[i] = H{Member: m.Member, Point: P(m.Point), Distance: D(m.Distance)}
		}
		return all, nil
	}
	unpacked := make([]A, len(matches))
	for i, m := range matches {
		unpacked[i] = A(packed[m.Member].Unpack())
		hits[i] = H{Member: m.Member, Point: P(m.Point), Distance: D(m.Distance), Attrs: &unpacked[i]}
	}
	return all, nil
}
