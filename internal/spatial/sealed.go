package spatial

import "github.com/footfall/footfall/internal/attrs"

// Sealed holds a value of this package inside an opaque type of package geo.
// Embedded there under an unexported name, it adds nothing to the public API, yet
// any package of this module can [Open] it.
type Sealed[T comparable] struct{ value T }

// Seal returns v, sealed.
func Seal[T comparable](v T) Sealed[T] { return Sealed[T]{v} }

func (s Sealed[T]) open() T { return s.value }

func (s *Sealed[T]) fill(v T) { s.value = v } //nolint:unused // FillArea calls it through a type of package geo

// FillArea puts a in a geo.Area, for a package that makes one as geo cannot.
func FillArea(geoArea interface{ fill(Area) }, a Area) { geoArea.fill(a) }

// A holder is a type that embeds a Sealed.
type holder[T any] interface{ open() T }

// Open returns the Area inside a geo.Area, or the Cursor inside a geo.Cursor.
func Open[T any, H holder[T]](h H) T { return h.open() }

// GeoPoint stands for geo.Point, which this package cannot import.
type GeoPoint interface {
	~struct {
		Lon float64 `json:"lon"`
		Lat float64 `json:"lat"`
	}
}

// QueryOf converts a valid geo.Query. As it spells that type out, a field that is
// added there cannot be forgotten here. The filter is for [Kept], and WithAttrs
// for [Searcher.Attrs].
func QueryOf[P GeoPoint, A holder[Area], O ~int, C holder[Cursor]](q struct {
	Center    P
	Within    A
	Order     O
	Limit     int
	After     C
	Where     []attrs.Match
	WithAttrs bool
	Filter    func(member string) bool
},
) Query {
	return Query{Point(q.Center), q.Within.open(), Order(q.Order), q.Limit, q.After.open(), q.Where}
}
