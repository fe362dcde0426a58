package commands

import (
	"math"
	"slices"
	"strconv"

	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/spatial"
	"github.com/footfall/footfall/redistest/internal/collection"
	"github.com/footfall/footfall/redistest/internal/resp"
)

func geoCommands() []command {
	return []command{
		{"geoadd", -5, write, firstKey, geoAdd},
		{"geopos", -2, readOnly, firstKey, geoPos},
		{"geohash", -2, readOnly, firstKey, geoHash},
		{"geodist", -4, readOnly, firstKey, geoDist},
	}
}

func parsePoint(lonText, latText string) (p spatial.Point, err error) {
	p.Lon, err = parseFloat(lonText)
	if err != nil {
		return p, err
	}
	p.Lat, err = parseFloat(latText)
	if err != nil {
		return p, err
	}
	if !p.Valid() {
		return p, errorf("invalid longitude,latitude pair %s,%s", printfFloat(p.Lon), printfFloat(p.Lat))
	}
	return p, nil
}

// printfFloat is C's %f.
func printfFloat(f float64) string {
	if math.IsInf(f, 0) {
		return string(resp.AppendDouble(nil, f))
	}
	return strconv.FormatFloat(f, 'f', 6, 64)
}

var units = map[string]geo.Distance{"m": geo.Meter, "km": geo.Kilometer, "ft": geo.Foot, "mi": geo.Mile}

// parseUnit returns the metres in a unit.
func parseUnit(s string) (float64, error) {
	unit, ok := units[keyword(s)]
	if !ok {
		return 0, errorf("unsupported unit provided. please use M, KM, FT, MI")
	}
	return float64(unit), nil
}

// position returns where member is. ZADD can give it any score, which is cast
// to an integer as Redis on x86 casts it.
func position(s *collection.SortedSet, member string) (spatial.Point, bool) {
	score, ok := s.Score(member)
	var bits uint64
	switch {
	case score < 0:
		bits = uint64(int64(max(score, math.MinInt64)))
	case score < 1<<64:
		bits = uint64(score)
	}
	return spatial.Decode(bits), ok
}

func geoAdd(c *client, args []string) error {
	var f zaddFlags
	opts := options(args[2:])
	flags := map[string]*bool{"nx": &f.nx, "xx": &f.xx, "ch": &f.ch}
	opts.flags(flags)
	if len(opts)%3 != 0 || f.nx && f.xx || !opts.more() {
		return errSyntax
	}
	items := make([]collection.Scored, 0, len(opts)/3)
	for triple := range slices.Chunk(opts, 3) {
		p, err := parsePoint(triple[0], triple[1])
		if err != nil {
			return err
		}
		items = append(items, collection.Scored{Member: triple[2], Score: p.Score()})
	}
	return addScored(c, args[1], f, items)
}

// eachPosition replies with an item for each member that args name.
func eachPosition(c *client, args []string, present func(spatial.Point), absent func()) error {
	s, err := open[collection.SortedSet](c, args[1])
	if err != nil {
		return err
	}
	c.Out.Array(len(args) - 2)
	for _, member := range args[2:] {
		if p, ok := position(s, member); ok {
			present(p)
		} else {
			absent()
		}
	}
	return nil
}

func geoPos(c *client, args []string) error {
	return eachPosition(c, args, func(p spatial.Point) { replyPoint(c, p) }, c.Out.NullArray)
}

func geoHash(c *client, args []string) error {
	return eachPosition(c, args, func(p spatial.Point) { c.Out.Bulk(p.Geohash()) }, c.Out.Null)
}

func geoDist(c *client, args []string) (err error) {
	unit := 1.0
	if len(args) > 5 {
		return errSyntax
	}
	if len(args) == 5 {
		unit, err = parseUnit(args[4])
		if err != nil {
			return err
		}
	}
	s, err := open[collection.SortedSet](c, args[1])
	if err != nil {
		return err
	}
	p, hasP := position(s, args[2])
	q, hasQ := position(s, args[3])
	if hasP && hasQ {
		replyDistance(c, spatial.Distance(p, q)/unit)
	} else {
		c.Out.Null()
	}
	return nil
}

func replyPoint(c *client, p spatial.Point) {
	c.Out.Array(2)
	c.Out.Double(p.Lon)
	c.Out.Double(p.Lat)
}

// replyDistance writes d to four decimals. Redis scales it before rounding,
// which is not quite what %.4f does.
func replyDistance(c *client, d float64) {
	n := int64(math.RoundToEven(d * 1e4))
	var buf [24]byte
	text := strconv.AppendInt(buf[:0], n/1e4, 10)
	point := len(text)
	text = strconv.AppendInt(text, 1e4+n%1e4, 10) // the leading 1 keeps the zeros
	text[point] = '.'
	c.Out.Bytes(text)
}
