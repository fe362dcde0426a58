package streaks

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
)

// A model has every bucket, under a key with no days or expiry.
type model map[Bucket]Bucket

func nameOf(b Bucket) Bucket { return Bucket{User: b.User, Month: b.Month, Frozen: b.Frozen} }

// set is what the comment of [Set] says.
func (m model) set(b Bucket, value bool, now engine.Deadline) (was bool) {
	old := m[nameOf(b)]
	live := old.Days != 0 && old.Expires > now
	was = live && old.Days&b.Days != 0
	switch {
	case value && live:
		b.Days, b.Expires = b.Days|old.Days, max(b.Expires, old.Expires)
		m[nameOf(b)] = b
	case value:
		m[nameOf(b)] = b
	case was && old.Days == b.Days:
		delete(m, nameOf(b))
	case was:
		old.Days &^= b.Days
		m[nameOf(b)] = old
	}
	return was
}

func contents(v view) model {
	m := model{}
	for p := range v.pages {
		for b := range p.buckets {
			m[nameOf(b)] = b
		}
	}
	return m
}

// check also finds each bucket by name, and counts them.
func (m model) check(t *testing.T, what string, tb *table) {
	t.Helper()
	if got := contents(tb.view()); !maps.Equal(got, m) {
		t.Fatalf("%s has %d buckets that differ from the model's %d", what, len(got), len(m))
	}
	var months int64
	for _, b := range m {
		c := tb.read(b.User)
		days, _ := c.entry().bucket(b.Month, b.Frozen, beforeAll)
		c.close()
		if days != b.Days && b.Expires > beforeAll || tb.NextExpiry() > b.Expires {
			t.Fatalf("%s finds %#x for %.20v, and next expires at %d", what, days, b, tb.NextExpiry())
		}
		if !b.Frozen {
			months++
		}
	}
	if Len(tb) != months || tb.Empty() != (len(m) == 0) {
		t.Fatalf("%s counts %d months in %d bytes, want %d", what, Len(tb), tb.Size(), months)
	}
}

func piecesOf(tb *table) (pieces [][]byte) {
	_ = tb.Freeze()(func(piece []byte) error { // which cannot fail
		pieces = append(pieces, slices.Clone(piece))
		return nil
	})
	return pieces
}

func load(t *testing.T, pieces [][]byte) *table {
	t.Helper()
	tb := new(table)
	for _, piece := range pieces {
		if err := tb.Load(piece); err != nil {
			t.Fatal(err)
		}
	}
	return tb
}

// usersOfOneLane fill pages quickly. A few have very long names.
func usersOfOneLane(n int) (users []string) {
	for i := 0; len(users) < n; i++ {
		user := strconv.Itoa(i)
		if len(users)%400 == 7 {
			user += strings.Repeat("x", 2*maxPageSize)
		}
		if placeOf(user)>>(64-laneBits) == 0 {
			users = append(users, user)
		}
	}
	return users
}

func TestTableAndItsRecordsFollowAModel(t *testing.T) {
	r, users := rand.New(rand.NewPCG(1, 2)), append(usersOfOneLane(1200), "")
	tb, replayed, m := new(table), new(table), model{}
	write := func(op engine.Op) {
		if record := op.AppendRecord(nil); len(record) > 0 {
			decoded, err := decode(record)
			if err != nil || decoded.Apply(replayed) != nil {
				t.Fatalf("%.40q does not replay: %v", record, err)
			}
		}
		if err := op.Apply(tb); err != nil {
			t.Fatal(err)
		}
	}
	sweepTo := func(now engine.Deadline) {
		for op := tb.Expired(now); op != nil; op = tb.Expired(now) {
			write(op)
		}
		maps.DeleteFunc(m, func(_, b Bucket) bool { return b.Expires <= now })
	}

	var old view
	var oldModel model
	for step := range 30_000 {
		now, user := engine.Deadline(step), users[r.IntN(len(users))]
		op := &Set{User: user, Frozen: r.IntN(5) == 0, Value: r.IntN(4) > 0}
		op.Now, op.Date = now, civil.Date{Year: []int{1, 2024, 9999}[r.IntN(3)], Month: time.Month(1 + 11*r.IntN(2)), Day: 1 + 30*r.IntN(2)}
		op.Expires = []engine.Deadline{engine.Never, now + 1 + engine.Deadline(r.IntN(9000)), now/4000*4000 + 8000}[r.IntN(3)]
		before := m[nameOf(op.bucket())]
		switch n := r.IntN(300); {
		case n == 0:
			write(&Forget{User: user})
			maps.DeleteFunc(m, func(b, _ Bucket) bool { return b.User == user })
		case n < 30:
			merge := &Import{Head: op.Head, Buckets: []Bucket{op.bucket()}}
			m.set(op.bucket(), true, now)
			if merge.Repeats(tb) != (m[nameOf(op.bucket())] == before) {
				t.Fatalf("step %d: an import is wrong about repeating", step)
			}
			write(merge)
		default:
			repeats, was := op.Repeats(tb), m.set(op.bucket(), op.Value, now)
			if write(op); op.Was != was || repeats != (m[nameOf(op.bucket())] == before) {
				t.Fatalf("step %d: was is %v, and repeats %v", step, op.Was, repeats)
			}
		}
		switch step % 3000 {
		case 1000:
			old, oldModel = tb.view(), maps.Clone(m)
		case 1500:
			sweepTo(now)
		case 2000:
			if !maps.Equal(contents(old), oldModel) {
				t.Fatalf("step %d: a view has changed", step)
			}
			m.check(t, "the table", tb)
			m.check(t, "the replay", replayed)
			replayed = load(t, piecesOf(tb))
		}
	}
	if pages := len(tb.lanes[0].Load().pages); pages < 8 {
		t.Errorf("there were only %d pages", pages)
	}
	for _, user := range users {
		write(&Forget{User: user})
	}
	model{}.check(t, "the emptied table", tb)
	model{}.check(t, "the emptied replay", replayed)
}

func tableOf(users int, bucket func(i int) Bucket) *table {
	tb := new(table)
	for i := range users {
		b := bucket(i)
		b.User, b.Month = strconv.Itoa(i), 2024*monthsPerYear
		tb.merge(&b, 0)
	}
	return tb
}

func TestARollingExpiryReadsOnePage(t *testing.T) {
	tb := tableOf(20_000, func(i int) Bucket { return Bucket{Days: 1, Expires: engine.Deadline(1 + i)} })
	for now := engine.Deadline(1); now < 200; now++ {
		op := tb.Expired(now).(*sweep)
		if want := []string{fmt.Sprint(now - 1)}; !slices.Equal(op.users, want) || op.Freed == 0 {
			t.Fatalf("at %d, a sweep frees %d bytes of %v", now, op.Freed, op.users)
		}
		// Had more pages been due than one sweep reads, another would follow.
		if _ = op.Apply(tb); tb.Expired(now) != nil || tb.NextExpiry() != now+1 {
			t.Fatalf("after %d, the next expiry is %d", now, tb.NextExpiry())
		}
	}
}

func TestExpiredLabelsAndUsersLeaveNoMemory(t *testing.T) {
	tb := tableOf(5000, func(i int) Bucket { return Bucket{Days: 1, Expires: engine.Deadline(1 + i)} })
	for later := range engine.Deadline(1000) {
		tb.merge(&Bucket{"0", 2024 * monthsPerYear, false, 1, 10_000 + later}, 0)
	}
	tb.sweepAll(5000)
	for p := range tb.view().pages {
		if p.users != 1 || cap(p.entries) > 1000 || len(p.labels) > 20 {
			t.Errorf("a page has %d users, room for %d bytes, and %d labels", p.users, cap(p.entries), len(p.labels))
		}
	}
}

func TestPiecesLoadAloneButNotTwice(t *testing.T) {
	tb := new(table)
	for _, user := range usersOfOneLane(1000) {
		tb.merge(&Bucket{user, buckets.FirstMonth, false, 1, engine.Never}, 0)
	}
	pieces := piecesOf(tb)
	rest, lost := load(t, pieces[1:]), contents(load(t, pieces[:1]).view())
	if err := rest.Load(pieces[1]); err == nil {
		t.Error("a piece was loaded twice")
	}
	for _, b := range lost {
		rest.merge(&b, 0)
	}
	contents(tb.view()).check(t, "the mended table", rest)
}

func TestWritesViewsAndSweepsAtOnce(t *testing.T) {
	const writers, each = 3, 3000
	ctx := t.Context()
	store, _ := Spec.Open(nil) // which cannot fail
	var wg sync.WaitGroup
	for w := range writers {
		wg.Go(func() {
			for i := range each {
				op := &Set{User: fmt.Sprint(w, ":", i), Date: civil.Date{Year: 2024, Month: 1, Day: 1}, Value: true, Expires: engine.Never}
				if op.Now = engine.Deadline(1 + 10*i); i%2 == 0 {
					op.Expires = op.Now + 1
				}
				if err := store.Write(ctx, op); err != nil {
					t.Error(err)
				}
			}
		})
	}
	count := func() (n int) {
		for batch := range store.Reader.Export(ctx, store.Key, 20*each) {
			n += len(batch)
		}
		return n
	}
	for range 20 {
		count()
	}
	if wg.Wait(); count() != writers*each/2 {
		t.Errorf("%d buckets are left, want %d", count(), writers*each/2)
	}
}
