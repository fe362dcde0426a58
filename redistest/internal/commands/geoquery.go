package commands

import (
	"math"
	"slices"

	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/redistest/internal/collection"
)

// A geoQuery is the parsed arguments of a command that searches.
type geoQuery struct {
	geoForm
	set *collection.SortedSet

	from   string // the option that gave the centre
	centre spatial.Point

	by                           string // the option that gave the area
	area                         spatial.Area
	unit                         float64 // metres
	reach, halfWidth, halfHeight float64 // metres

	order spatial.Order
	count int
	any   bool

	withDist, withHash, withCoord bool
	storing, storeDist            bool
	target                        string
}

func (f geoForm) parse(c *client, args []string) (q *geoQuery, err error) {
	q = &geoQuery{geoForm: f, order: spatial.Unsorted, unit: 1}
	opts := options(args[1:])
	if f.modern && f.stores {
		q.storing, q.target = true, opts.next()
	}
	q.set, err = open[collection.SortedSet](c, opts.next())
	if err != nil {
		return nil, err
	}
	switch {
	case f.modern:
	case f.byMember && q.set.Len() == 0:
		opts.take(3) // for a missing key, Redis does not look at them
	case f.byMember:
		err = q.fromMember(opts.next())
		if err == nil {
			err = q.byRadius(opts.take(2))
		}
	default:
		q.centre, err = parsePoint(opts.next(), opts.next())
		if err == nil {
			err = q.byRadius(opts.take(2))
		}
	}
	for err == nil && opts.more() {
		err = q.parseOption(&opts, c.Server.Polygons)
	}
	if err != nil {
		return nil, err
	}
	return q, q.check(args[0])
}

// parseOption reads one option. Any may be repeated, as some clients do.
func (q *geoQuery) parseOption(opts *options, polygons bool) (err error) {
	name := opts.name()
	// fits reports whether this is the given option of GEOSEARCH, with its
	// arguments, and with no rival chosen before it.
	fits := func(option string, arguments int, chosen string) bool {
		return name == option && q.modern && len(*opts) >= arguments && (chosen == "" || chosen == option)
	}
	switch {
	case name == "withdist":
		q.withDist = true
	case name == "withhash":
		q.withHash = true
	case name == "withcoord":
		q.withCoord = true
	case name == "any":
		q.any = true
	case name == "asc":
		q.order = spatial.Nearest
	case name == "desc":
		q.order = spatial.Farthest
	case name == "count" && opts.more():
		var n int64
		n, err = parseInt(opts.next())
		if err == nil && n <= 0 {
			err = errorf("COUNT must be > 0")
		}
		q.count = toInt(n)
	case (name == "store" || name == "storedist") && q.stores && !q.modern && opts.more():
		q.storing, q.storeDist, q.target = true, name == "storedist", opts.next()
	case name == "storedist" && q.stores && q.modern:
		q.storeDist = true
	case fits("frommember", 1, q.from):
		q.from = name
		err = q.fromMember(opts.next())
	case fits("fromlonlat", 2, q.from):
		q.from = name
		q.centre, err = parsePoint(opts.next(), opts.next())
	case fits("byradius", 2, q.by):
		q.by = name
		err = q.byRadius(opts.take(2))
	case fits("bybox", 3, q.by):
		q.by = name
		err = q.byBox(opts.take(3))
	case polygons && fits("bypolygon", 2, q.by) && fits("bypolygon", 2, q.from):
		q.by, q.from = name, name
		err = q.byPolygon(opts)
	default:
		err = errSyntax
	}
	return err
}

func (q *geoQuery) extras() int {
	n := 0
	for _, wanted := range [...]bool{q.withDist, q.withHash, q.withCoord} {
		if wanted {
			n++
		}
	}
	return n
}

func (q *geoQuery) check(command string) error {
	const incompatible = "%s is not compatible with WITHDIST, WITHHASH and WITHCOORD options"
	switch {
	case q.storing && q.extras() > 0 && q.modern:
		return errorf(incompatible, "GEOSEARCHSTORE")
	case q.storing && q.extras() > 0:
		return errorf(incompatible, "STORE option in GEORADIUS")
	case q.modern && q.from == "":
		return errorf("exactly one of FROMMEMBER or FROMLONLAT can be specified for %s", command)
	case q.modern && q.by == "":
		return errorf("exactly one of BYRADIUS and BYBOX can be specified for %s", command)
	case q.any && q.count == 0:
		return errorf("the ANY argument requires COUNT argument")
	}
	return nil
}

func (q *geoQuery) fromMember(member string) error {
	var ok bool
	q.centre, ok = position(q.set, member)
	if !ok && q.set.Len() > 0 {
		return errorf("could not decode requested zset member")
	}
	return nil
}

func (q *geoQuery) byRadius(args []string) error {
	radius, err := parseFloat(args[0])
	if err != nil {
		return errorf("need numeric radius")
	}
	if radius < 0 {
		return errorf("radius cannot be negative")
	}
	q.unit, err = parseUnit(args[1])
	radius *= q.unit
	q.area, q.reach, q.halfWidth, q.halfHeight = spatial.NewCircle(radius), radius, radius, radius
	return err
}

func (q *geoQuery) byBox(args []string) error {
	width, err := parseFloat(args[0])
	if err != nil {
		return errorf("need numeric width")
	}
	height, err := parseFloat(args[1])
	if err != nil {
		return errorf("need numeric height")
	}
	if width < 0 || height < 0 {
		return errorf("height or width cannot be negative")
	}
	q.unit, err = parseUnit(args[2])
	q.area = spatial.NewBox(width*q.unit, height*q.unit)
	q.reach, q.halfWidth, q.halfHeight = math.Hypot(width/2, height/2)*q.unit, width/2*q.unit, height/2*q.unit
	return err
}

// byPolygon reads Valkey's option. Its centre is the direction of the sum of
// the vertices' unit vectors.
func (q *geoQuery) byPolygon(opts *options) error {
	n, err := parseIntOr(opts.next(), "ERR invalid number of vertices")
	if err != nil {
		return err
	}
	if n < 3 || n > int64(len(*opts)/2) {
		return errorf("GEOSEARCH BYPOLYGON must have at least 3 vertices")
	}
	var vertices []spatial.Point
	var x, y, z float64
	for pair := range slices.Chunk(opts.take(2*int(n)), 2) {
		v, err := parsePoint(pair[0], pair[1])
		if err != nil {
			return err
		}
		sinLon, cosLon := math.Sincos(v.Lon * degree)
		sinLat, cosLat := math.Sincos(v.Lat * degree)
		x, y, z = x+cosLat*cosLon, y+cosLat*sinLon, z+sinLat
		vertices = append(vertices, v)
	}
	lat := math.Atan2(z, math.Hypot(x, y)) / degree
	q.centre = spatial.Point{Lon: math.Atan2(y, x) / degree, Lat: min(max(lat, -spatial.MaxLat), spatial.MaxLat)}
	q.area = spatial.NewFlatPolygon(vertices)
	for _, v := range vertices {
		q.reach = max(q.reach, spatial.Distance(q.centre, v))
	}
	return nil
}
