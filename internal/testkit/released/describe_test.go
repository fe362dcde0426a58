package released

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/hll/uv"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/attendance"
	"github.com/footfall/footfall/internal/kind/streaks"
	"github.com/footfall/footfall/internal/kind/visitors"
	"github.com/footfall/footfall/streak"
	"github.com/footfall/footfall/stream"
)

// recordedAt is before every deadline in the files.
var recordedAt = engine.At(time.Date(2024, time.November, 1, 0, 0, 0, 0, time.UTC))

// exported returns every item of an export.
func exported[T any](t *testing.T, batches iter.Seq2[[]T, error]) (items []T) {
	for batch, err := range batches {
		must(t, err)
		items = append(items, batch...)
	}
	return items
}

// describers load a snapshot, and return what it holds as lines of text.
var describers = map[string]func(*testing.T, []byte) []string{
	"index":      describeIndex,
	"bitmap":     describeBitmap,
	"tracker":    describeTracker,
	"attendance": describeAttendance,
	"calendar":   describeCalendar,
	"visitors":   describeVisitors,
	"stream":     describeStreamSnapshot,
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// digest stands for data that is too long to spell out.
func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf("%d:%x", len(data), sum[:8])
}

func describeTime(t time.Time) string {
	if t.IsZero() {
		return "never"
	}
	return fmt.Sprint(t.UnixMilli())
}

func describeCount(n *int64) string {
	if n == nil {
		return "unknown"
	}
	return fmt.Sprint(*n)
}

func describeIndex(t *testing.T, data []byte) []string {
	var x geo.Index
	must(t, x.UnmarshalBinary(data))
	var lines []string
	for member, p := range x.All() {
		lines = append(lines, fmt.Sprintf("%q %v %v", member, p.Lon, p.Lat))
	}
	return lines
}

func describeBitmap(t *testing.T, data []byte) []string {
	var b bitmap.Bitmap
	must(t, b.UnmarshalBinary(data))
	return []string{describeBits(&b)}
}

func describeBits(b *bitmap.Bitmap) string {
	offsets := fmt.Append(nil, slices.Collect(b.Ones()))
	return fmt.Sprintf("length %d, count %d, bits %s", b.Len(), b.Count(), digest(offsets))
}

func describeTracker(t *testing.T, data []byte) []string {
	var s streak.MemoryStore
	must(t, s.UnmarshalBinary(data))
	var lines []string
	store, err := streaks.Spec.Open(&s)
	must(t, err)
	for _, m := range exported(t, store.Reader.Export(t.Context(), store.Key, recordedAt)) {
		lines = append(lines, fmt.Sprintf("%q %v %08x expires %s", m.User, m.Month.Day(1), uint32(m.Days), describeTime(m.Expires.Time())))
	}
	slices.Sort(lines)
	return lines
}

func describeAttendance(t *testing.T, data []byte) []string {
	var s streak.MemoryAttendanceStore
	must(t, s.UnmarshalBinary(data))
	var lines []string
	store, err := attendance.Spec.Open(&s)
	must(t, err)
	for _, d := range exported(t, store.Reader.Export(t.Context(), store.Key, recordedAt)) {
		lines = append(lines, fmt.Sprintf("%q %v %s expires %s", d.Scope, d.Date, describeBits(d.Users), describeTime(d.Expires.Time())))
	}
	slices.Sort(lines)
	return lines
}

func describeCalendar(t *testing.T, data []byte) []string {
	var c streak.Calendar
	must(t, c.UnmarshalBinary(data))
	var lines []string
	for run := range c.Runs() {
		lines = append(lines, fmt.Sprintf("%v to %v, %d days", run.First, run.Last, run.Days))
	}
	return lines
}

func describeVisitors(t *testing.T, data []byte) []string {
	var s uv.MemoryStore
	must(t, s.UnmarshalBinary(data))
	var lines []string
	store, storeErr := visitors.Spec.Open(&s)
	counter, err := uv.NewCounter(uv.Config{Store: &s, Clock: civil.Clock{Now: recordedAt.Time}})
	must(t, errors.Join(storeErr, err))
	for _, b := range exported(t, store.Reader.Export(t.Context(), store.Key, recordedAt)) {
		count, err := counter.Total(t.Context(), b.Page)
		if b.Date.IsValid() {
			count, err = counter.Count(t.Context(), b.Date, b.Date, b.Page)
		}
		var sketch hll.Sketch
		must(t, errors.Join(err, sketch.UnmarshalBinary(b.Visitors.AppendRedis(nil))))
		lines = append(lines, fmt.Sprintf("%q %v count %d, registers %s, expires %s",
			b.Page, b.Date, count, describeRegisters(t, &sketch), describeTime(b.Expires.Time())))
	}
	slices.Sort(lines)
	return lines
}

// describeRegisters merges s into an empty sketch, whose bytes then do not
// depend on the order in which s was filled.
func describeRegisters(t *testing.T, s *hll.Sketch) string {
	const headerSize = 16
	var merged hll.Sketch
	merged.Merge(s)
	data, err := merged.MarshalBinary()
	must(t, err)
	return digest(data[headerSize:])
}

func describeStreamSnapshot(t *testing.T, data []byte) []string {
	s := stream.New(stream.Config{})
	must(t, s.UnmarshalBinary(data))
	return describeStream(t, s)
}

func describeStream(t *testing.T, s *stream.Stream) []string {
	var entries strings.Builder
	for e := range s.All() {
		fmt.Fprintf(&entries, "%v %q\n", e.ID, []string(e.Fields))
	}
	info := s.Info()
	lines := []string{fmt.Sprintf("length %d, entries %s, last %v, deleted %v, added %d",
		info.Len, digest([]byte(entries.String())), info.LastID, info.MaxDeletedID, info.EntriesAdded)}
	for _, g := range info.Groups {
		lines = append(lines, describeGroup(t, s, g)...)
	}
	return lines
}

func describeGroup(t *testing.T, s *stream.Stream, g stream.GroupInfo) []string {
	lines := []string{fmt.Sprintf("group %q at %v, read %s", g.Name, g.LastID, describeCount(g.EntriesRead))}
	for _, c := range g.Consumers {
		lines = append(lines, fmt.Sprintf("  consumer %q seen %s, active %s", c.Name, describeTime(c.Seen), describeTime(c.Active)))
	}
	pending, err := s.Group(g.Name).Pending(stream.PendingQuery{})
	must(t, err)
	for _, p := range pending {
		lines = append(lines, fmt.Sprintf("  pending %v with %q since %s, %d times", p.ID, p.Consumer, describeTime(p.DeliveredAt), p.Deliveries))
	}
	return lines
}
