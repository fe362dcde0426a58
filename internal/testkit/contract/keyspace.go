package contract

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/geo"
)

func init() {
	suites["Names"] = keyspaceNames
	suites["Expiry"] = keyspaceExpiry
	suites["Subs"] = keyspaceSubs
	suites["Batch"] = keyspaceBatch
	suites["Closed"] = keyspaceClosed
}

// A maker writes something to a name of one kind, and reads whether there is anything.
type maker struct {
	kind  footfall.Kind
	write func(t *testing.T, db *footfall.DB, name string) error
	holds func(t *testing.T, db *footfall.DB, name string) (bool, error)
}

func isAboveZero[N int | int64](n N, err error) (bool, error) { return n > 0, err }

// makers are in order of kind.
var makers = []maker{{
	footfall.KindBitmap,
	func(t *testing.T, db *footfall.DB, name string) error {
		return errOf(db.Bitmap(name).Set(t.Context(), 0, true))
	},
	func(t *testing.T, db *footfall.DB, name string) (bool, error) {
		return isAboveZero(db.Bitmap(name).Count(t.Context()))
	},
}, {
	footfall.KindCounter,
	func(t *testing.T, db *footfall.DB, name string) error {
		return errOf(db.Counter(name).Add(t.Context(), 1))
	},
	func(t *testing.T, db *footfall.DB, name string) (bool, error) {
		return isAboveZero(db.Counter(name).Get(t.Context()))
	},
}, {
	footfall.KindIndex,
	func(t *testing.T, db *footfall.DB, name string) error {
		return errOf(db.Index(name).Add(t.Context(), "m", geo.Point{}))
	},
	func(t *testing.T, db *footfall.DB, name string) (bool, error) {
		return isAboveZero(db.Index(name).Len(t.Context()))
	},
}, {
	footfall.KindSketch,
	func(t *testing.T, db *footfall.DB, name string) error {
		return errOf(db.Sketch(name).Add(t.Context(), "e"))
	},
	func(t *testing.T, db *footfall.DB, name string) (bool, error) {
		return isAboveZero(db.Sketch(name).Count(t.Context()))
	},
}, {
	footfall.KindStream,
	func(t *testing.T, db *footfall.DB, name string) error {
		return errOf(db.Stream(name).Add(t.Context(), "k", "v"))
	},
	func(t *testing.T, db *footfall.DB, name string) (bool, error) {
		return isAboveZero(db.Stream(name).Len(t.Context()))
	},
}}

// isString reports whether Redis keeps m's kind as a string, which any such kind can use.
func (m maker) isString() bool { return m.kind != footfall.KindIndex && m.kind != footfall.KindStream }

func wantNames(t *testing.T, db *footfall.DB, want []footfall.Name) {
	t.Helper()
	if got := Must(db.Names(t.Context())); !slices.Equal(got, want) {
		t.Fatalf("Names = %q, want %q", got, want)
	}
}

func keyspaceNames(t *testing.T, h Home) {
	ctx, db := t.Context(), h.New(t, nil)
	var all []footfall.Name
	for _, m := range makers {
		Must(0, m.write(t, db, string(m.kind)))
		all = append(all, footfall.Name{Name: string(m.kind), Kind: m.kind})
	}
	for _, held := range makers {
		for _, other := range makers {
			if held.kind == other.kind || h.OnRedis && held.isString() && other.isString() {
				continue
			}
			name := string(held.kind)
			allAre(t, footfall.ErrWrongType, other.write(t, db, name), errOf(other.holds(t, db, name)))
		}
	}
	allAre(t, footfall.ErrWrongType,
		db.Bitmap("stream").Store(ctx, bitmap.OpNot, "bitmap"), db.Bitmap("new").Store(ctx, bitmap.OpNot, "stream"),
		db.PushBitmap(ctx, "index", Must(bitmap.FromBytes([]byte{1}))), db.Sketch("new").Merge(ctx, "index"))
	db = h.Reopen(t, db)
	wantNames(t, db, all)

	// Once a name is deleted, it can be of any kind.
	for i, m := range makers {
		name, next := string(m.kind), makers[(i+1)%len(makers)]
		answers(t, "Delete", true)(db.Delete(ctx, name))
		answers(t, "Delete again", false)(db.Delete(ctx, name))
		answers(t, "holds", false)(m.holds(t, db, name))
		Must(0, next.write(t, db, name))
		all[i].Kind = next.kind
	}
	wantNames(t, h.Reopen(t, db), all)
}

func wantTTL(t *testing.T, db *footfall.DB, name string, want time.Duration) {
	t.Helper()
	ttl, expires, err := db.TTL(t.Context(), name)
	if err != nil || expires != (want > 0) || ttl > want || ttl < want-time.Minute {
		t.Fatalf("TTL(%q) = %v, %v, %v; want %v", name, ttl, expires, err, want)
	}
}

func keyspaceExpiry(t *testing.T, h Home) {
	var elapsed atomic.Int64
	now := func() time.Time { return time.Unix(1_700_000_000, elapsed.Load()) }
	pass := func(d time.Duration) { elapsed.Add(int64(d)) }
	if h.OnRedis {
		now, pass = nil, func(d time.Duration) { time.Sleep(2 * d) }
	}
	ctx, db := t.Context(), h.New(t, now)
	for i, m := range makers {
		name := string(m.kind)
		answers(t, "Expire of nothing", false)(db.Expire(ctx, name, time.Hour))
		Must(0, m.write(t, db, name))
		wantTTL(t, db, name, 0)
		answers(t, "Persist", false)(db.Persist(ctx, name))
		answers(t, "Expire", true)(db.Expire(ctx, name, time.Hour))
		Must(0, m.write(t, db, name))
		db = h.Reopen(t, db)
		wantTTL(t, db, name, time.Hour)
		answers(t, "Persist", true)(db.Persist(ctx, name))
		wantTTL(t, db, name, 0)

		answers(t, "Expire", true)(db.Expire(ctx, name, 5*time.Millisecond))
		pass(5 * time.Millisecond)
		answers(t, "holds once expired", false)(m.holds(t, db, name))
		wantNames(t, db, nil)
		answers(t, "Persist once expired", false)(db.Persist(ctx, name))

		// A write to a name that has expired starts afresh, as any kind.
		Must(0, m.write(t, db, name))
		answers(t, "Expire", true)(db.Expire(ctx, name, time.Millisecond))
		pass(time.Millisecond)
		next := makers[(i+1)%len(makers)]
		Must(0, next.write(t, db, name))
		db = h.Reopen(t, db)
		wantNames(t, db, []footfall.Name{{Name: name, Kind: next.kind}})
		wantTTL(t, db, name, 0)
		answers(t, "Expire now", true)(db.Expire(ctx, name, 0))
		wantNames(t, db, nil)
	}

	// A merge keeps the expiry. BITOP's destination loses it, as does an emptied index.
	for _, m := range makers {
		Must(0, m.write(t, db, string(m.kind)))
		Must(db.Expire(ctx, string(m.kind), time.Hour))
	}
	Must(db.Sketch("source").Add(ctx, "other"))
	Must(0, db.Sketch("sketch").Merge(ctx, "source"))
	Must(0, db.Bitmap("bitmap").Store(ctx, bitmap.OpNot, "bitmap"))
	Must(db.Index("index").Remove(ctx, "m"))
	Must(db.Index("index").Add(ctx, "m", geo.Point{}))
	db = h.Reopen(t, db)
	wantTTL(t, db, "sketch", time.Hour)
	wantTTL(t, db, "bitmap", 0)
	wantTTL(t, db, "index", 0)
}

func keyspaceSubs(t *testing.T, h Home) {
	ctx, db := t.Context(), h.New(t, nil)

	// Joined as text, many of these would be the same.
	places := [][]string{
		{"abc"}, {"a:c"}, {"a", "bc"}, {"a:", "c"}, {"ab", "c"}, {"a", "b", "c"}, {"", "abc"}, {"a):sub(b", "c"}, {"a%29:sub(b", "c"}, {"*", "c"},
		{"{", "c"}, {"%7B", "c"},
	}
	counterAt := func(place []string) *footfall.Counter {
		sub := db
		for _, prefix := range place[:len(place)-1] {
			sub = sub.Sub(prefix)
		}
		return sub.Counter(place[len(place)-1])
	}
	for i, place := range places {
		answers(t, "Add", int64(i+1))(counterAt(place).Add(ctx, int64(i+1)))
	}
	Must(0, db.Sub("a").Close())
	db = h.Reopen(t, db)
	for i, place := range places {
		answers(t, "Get", int64(i+1))(counterAt(place).Get(ctx))
	}
	wantNames(t, db, []footfall.Name{{Name: "a:c", Kind: footfall.KindCounter}, {Name: "abc", Kind: footfall.KindCounter}})
	wantNames(t, db.Sub("a"), []footfall.Name{{Name: "bc", Kind: footfall.KindCounter}})
	wantNames(t, db.Sub("*"), []footfall.Name{{Name: "c", Kind: footfall.KindCounter}})
	if got, want := Must(db.Subs(ctx)), []string{"", "%7B", "*", "a", "a%29:sub(b", "a):sub(b", "a:", "ab", "{"}; !slices.Equal(got, want) {
		t.Errorf("Subs = %q, want %q", got, want)
	}
	if got := Must(db.Sub("a").Subs(ctx)); !slices.Equal(got, []string{"b"}) {
		t.Errorf("the Subs of a Sub are %q, want b", got)
	}
	allAre(t, errors.ErrUnsupported, db.Sub("a").Backup(ctx, new(strings.Builder)))
}

func keyspaceBatch(t *testing.T, h Home) {
	ctx, whole := t.Context(), h.New(t, nil)
	db := whole.Sub("{one slot}")
	Must(0, db.Write(ctx, new(footfall.Batch)))

	// Each operation sees those before it.
	var b footfall.Batch
	hits, bits, not := db.Counter("hits"), db.Bitmap("bits"), db.Bitmap("not")
	first, second := b.AddToCounter(hits, 2), b.AddToCounter(hits, 3)
	deleted, third := b.Delete("hits"), b.AddToCounter(hits, 7)
	expired := b.Expire("hits", time.Hour)
	was, wasAgain := b.SetBit(bits, 1, true), b.SetBit(bits, 1, true)
	b.StoreBits(not, bitmap.OpNot, "bits")
	fields := b.Fields(not, bitmap.IncrOp(bitmap.Unsigned(8), 0, 1, bitmap.Wrap))
	changed := b.AddToSketch(db.Sketch("a"), "x", "y")
	b.MergeSketches(db.Sketch("b"), "a")
	if *first != 0 || b.Len() != 11 {
		t.Fatalf("before the write, a result is %d and Len is %d", *first, b.Len())
	}
	Must(0, db.Write(ctx, &b))
	if *first != 2 || *second != 5 || !*deleted || *third != 7 || !*expired || *was || !*wasAgain || (*fields)[0].Value != 0b1100_0000 || !*changed {
		t.Fatal("the results are", *first, *second, *deleted, *third, *expired, *was, *wasAgain, *fields, *changed)
	}
	whole = h.Reopen(t, whole)
	db = whole.Sub("{one slot}")
	hits = db.Counter("hits")
	answers(t, "Get", int64(7))(hits.Get(ctx))
	answers(t, "Count", int64(2))(db.Bitmap("not").Count(ctx))
	answers(t, "Count", int64(2))(db.Sketch("b").Count(ctx))
	wantTTL(t, db, "hits", time.Hour)

	refused := func(want error, bad func(*footfall.Batch)) {
		t.Helper()
		b.Reset()
		sum := b.AddToCounter(hits, 1)
		bad(&b)
		b.Delete("bits")
		if err := db.Write(ctx, &b); !errors.Is(err, want) || !strings.Contains(err.Error(), "operation 2") || *sum != 0 {
			t.Fatalf("got %v and the result %d, want %v of operation 2", err, *sum, want)
		}
		answers(t, "Get after a refusal", int64(7))(hits.Get(ctx))
		answers(t, "Count after a refusal", int64(1))(db.Bitmap("bits").Count(ctx))
	}
	refused(bitmap.ErrOffset, func(b *footfall.Batch) { b.SetBit(db.Bitmap("bits"), -1, true) })
	refused(footfall.ErrConfig, func(b *footfall.Batch) { b.AddToCounter(footfall.New(footfall.Config{}).Counter("hits"), 1) })
	refused(footfall.ErrConfig, func(b *footfall.Batch) { b.AddToCounter(nil, 1) })
	if !h.OnRedis { // which cannot roll back
		refused(footfall.ErrWrongType, func(b *footfall.Batch) { b.SetBit(db.Bitmap("hits"), 0, true) })
		refused(footfall.ErrOverflow, func(b *footfall.Batch) { b.AddToCounter(hits, 1<<63-8) })
	}

	b.Reset()
	x, y := b.AddToCounter(whole.Counter("x"), 1), b.AddToCounter(whole.Counter("y"), 2)
	if h.HasSlots {
		if err := whole.Write(ctx, &b); err == nil || !strings.Contains(err.Error(), "WriteBySlot") || !strings.Contains(err.Error(), "Sub") {
			t.Fatalf("a batch that spans slots: got %v, want an error that names both remedies", err)
		}
	}
	if err := whole.WriteBySlot(ctx, &b); err != nil || *x != 1 || *y != 2 {
		t.Fatalf("WriteBySlot = %v, with the results %d and %d", err, *x, *y)
	}
}

func keyspaceClosed(t *testing.T, h Home) {
	ctx, db := t.Context(), h.New(t, nil)
	allAre(t, cancelled(t).Err(), errOf(db.Counter("n").Add(cancelled(t), 1)), errOf(db.Counter("n").Get(cancelled(t))))
	answers(t, "Get after a cancelled write", int64(0))(db.Counter("n").Get(ctx))
	if h.OnRedis {
		allAre(t, errors.ErrUnsupported, db.Compact(ctx), db.Sync(ctx), db.TakeOver(ctx), db.Backup(ctx, new(strings.Builder)))
	}

	Must(0, db.Close())
	for db, want := range map[*footfall.DB]error{db: footfall.ErrClosed, nil: footfall.ErrConfig, new(footfall.DB): footfall.ErrConfig} {
		for _, m := range makers {
			allAre(t, want, m.write(t, db, "a"), errOf(m.holds(t, db.Sub("b"), "a")))
		}
		allAre(t, want, errOf(db.Names(ctx)), errOf(db.Delete(ctx, "a")), db.Write(ctx, new(footfall.Batch)), errOf(db.Subs(ctx)))
		Must(0, db.Close())
	}
}
