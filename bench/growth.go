package main

import (
	"io"
	"log"
	"math/rand/v2"
	"strconv"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// An operation is one call to time, on a value of some size.
type operation struct {
	name string
	call func()
}

// A series is a kind of value, to be built at three sizes.
type series struct {
	name  string
	sizes [3]int64
	build func(n int64, r *rand.Rand) []operation
}

func (b *bench) growth(w io.Writer) {
	for _, s := range []series{
		{"clustered points", [3]int64{1e5, 1e6, 1e7}, func(n int64, r *rand.Rand) []operation { return pointOperations(n, r, clustered) }},
		{"points at one spot", [3]int64{1e5, 1e6, 1e7}, func(n int64, r *rand.Rand) []operation {
			return pointOperations(n, r, func(*rand.Rand) geo.Point { return geo.Point{Lon: 120, Lat: 30} })
		}},
		{"dense bits", [3]int64{1e7, 1e8, 1 << 32}, denseOperations},
		{"bits, 1 in 4,096 set at random", [3]int64{1e7, 1e8, 1 << 32}, scatteredOperations},
		{"users", [3]int64{1e4, 1e5, 1e6}, b.userOperations},
		{"stream entries, a tenth pending", [3]int64{1e5, 1e6, 1e7}, streamOperations},
	} {
		if b.wants(s.name) {
			b.grow(w, s)
		}
	}
	b.threeYears(w)
}

// grow writes the table of one series.
func (b *bench) grow(w io.Writer, s series) {
	header := []string{s.name}
	var rows [][]string
	for _, n := range s.sizes {
		log.Print(quantity(n), " ", s.name)
		before := liveHeap()
		operations := s.build(n, rand.New(rand.NewPCG(5, 5)))
		if rows == nil {
			rows = append(rows, []string{"memory"})
			for _, op := range operations {
				rows = append(rows, []string{op.name})
			}
		}
		header, rows[0] = append(header, quantity(n)), append(rows[0], memory(liveHeap()-before))
		for i, op := range operations {
			const calls = 100
			var times samples
			for range min(b.rounds, 3) {
				ns, _ := b.sampleOf(repeated("", calls, func() int64 { op.call(); return 0 }), calls)
				times = append(times, ns)
			}
			rows[i+1] = append(rows[i+1], duration(times.median()))
		}
	}
	writeHeader(w, header...)
	for _, row := range rows {
		writeRow(w, row...)
	}
}

// clustered returns a point in one of a hundred towns.
func clustered(r *rand.Rand) geo.Point {
	return geo.Point{Lon: 110 + float64(r.IntN(10)) + 0.03*r.NormFloat64(), Lat: 25 + float64(r.IntN(10)) + 0.03*r.NormFloat64()}
}

func pointsAt(n int64, r *rand.Rand, place func(*rand.Rand) geo.Point) *geo.Index {
	x := new(geo.Index)
	for i := range n {
		must(x.Add(strconv.FormatInt(i, 10), place(r)))
	}
	return x
}

func pointOperations(n int64, r *rand.Rand, place func(*rand.Rand) geo.Point) []operation {
	x := pointsAt(n, r, place)
	member := func() string { return strconv.FormatInt(r.Int64N(n), 10) }
	var hits []geo.Hit
	search := func(q geo.Query) { hits = must(x.AppendSearch(hits[:0], q)) }
	return []operation{
		{"position", func() { x.Pos(member()) }},
		{"remove and add", func() {
			m := member()
			x.Remove(m)
			must(x.Add(m, place(r)))
		}},
		{"nearest 20", func() { search(geo.Query{Center: clustered(r), Limit: 20}) }},
		{"nearest 20, then the next 20", func() {
			q := geo.Query{Center: clustered(r), Limit: 20}
			search(q)
			q.After = hits[len(hits)-1].Cursor()
			search(q)
		}},
		{"farthest 20", func() { search(geo.Query{Center: clustered(r), Limit: 20, Order: geo.Farthest}) }},
	}
}

func denseBits(n int64) *bitmap.Bitmap {
	raw := make([]byte, n/8)
	must(rand.NewChaCha8([32]byte{}).Read(raw))
	return must(bitmap.FromBytes(raw))
}

func denseOperations(n int64, r *rand.Rand) []operation { return bitOperations(denseBits(n), n, r) }

func scatteredOperations(n int64, r *rand.Rand) []operation {
	bits := new(bitmap.Bitmap)
	for range n / 4096 {
		must(bits.Set(r.Int64N(n), true))
	}
	return bitOperations(bits, n, r)
}

func bitOperations(bits *bitmap.Bitmap, n int64, r *rand.Rand) []operation {
	return []operation{
		{"get", func() { bits.Get(r.Int64N(n)) }},
		{"set, and set back", func() {
			offset := r.Int64N(n)
			must(bits.Set(offset, must(bits.Set(offset, true))))
		}},
		{"next set bit", func() { bits.PosIn(true, bitmap.BitRange(r.Int64N(n), -1)) }},
		{"count half the bitmap", func() {
			start := r.Int64N(n / 2)
			bits.CountIn(bitmap.BitRange(start, start+n/2))
		}},
	}
}

func (b *bench) userOperations(n int64, r *rand.Rand) []operation {
	tracker := must(streak.NewTracker(streak.Config{}))
	attendance := must(streak.NewAttendance(streak.AttendanceConfig{}))
	for day := range 7 {
		for id := range n {
			must(tracker.CheckIn(b.ctx, strconv.FormatInt(id, 10), newYear.AddDays(day)))
			must(attendance.Mark(b.ctx, "app", id, newYear.AddDays(day)))
		}
	}
	today := newYear.AddDays(7)
	user := func() string { return strconv.FormatInt(r.Int64N(n), 10) }
	return []operation{
		{"check in", func() { must(tracker.CheckIn(b.ctx, user(), today)) }},
		{"current streak", func() { must(tracker.Current(b.ctx, user(), today)) }},
		{"mark attendance", func() { must(attendance.Mark(b.ctx, "app", r.Int64N(n), today)) }},
	}
}

// numbered returns a stream of n events, with the IDs 1-0 to n-0.
func numbered(n int64) *stream.Stream {
	s, all := new(stream.Stream), events(9000)
	for i := range n {
		must(s.AddWith(stream.AddOptions{ID: stream.Exactly(stream.ID{Ms: uint64(i + 1)})}, all[i%9000]...))
	}
	return s
}

func streamOperations(n int64, r *rand.Rand) []operation {
	s, fields := numbered(n), events(1)[0]
	g := s.Group("workers")
	check(g.Create(stream.Position{}))
	must(g.Read("slow", stream.ReadOptions{Count: int(n / 10)}))
	upTo := func(n int64) stream.ID { return stream.ID{Ms: 1 + r.Uint64N(uint64(n))} }
	ids := make([]stream.ID, 10)
	return []operation{
		{"range of 10", func() { s.Range(upTo(n), stream.MaxID(), 10) }},
		{"claim 1", func() { must(g.Claim("other", stream.ClaimOptions{}, upTo(n/10))) }},
		{"auto-claim 10", func() { must(g.AutoClaim("other", stream.AutoClaimOptions{Start: upTo(n / 10), Count: 10})) }},
		{"read and ack 10", func() {
			if len(readAndAck(g, ids)) < len(ids) {
				check(g.SetID(stream.Position{After: stream.ID{Ms: uint64(n / 10)}}))
			}
		}},
		{"add, trimming to length", func() { must(s.AddWith(stream.AddOptions{Trim: stream.MaxLen(int(n))}, fields...)) }},
	}
}
