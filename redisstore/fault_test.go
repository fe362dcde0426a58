package redisstore

import (
	"bytes"
	"context"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/bitmap"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll/uv"
)

type dialer = func(ctx context.Context, network, addr string) (net.Conn, error)

var dialTCP dialer = new(net.Dialer).DialContext

// A connWrapper stands between a client and each of its connections.
type connWrapper func(net.Conn) net.Conn

func (wrap connWrapper) around(dial dialer) dialer {
	return func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := dial(ctx, network, addr)
		if err != nil || wrap == nil {
			return conn, err
		}
		return wrap(conn), nil
	}
}

// onWrite shows inspect each write. If it returns false the server still gets
// the request, but the connection breaks as the reply arrives. replied, unless
// it is nil, runs when the reply to an EXEC arrives.
func onWrite(inspect func(request []byte) (reply bool), replied func()) connWrapper {
	return func(conn net.Conn) net.Conn { return &faultyConn{Conn: conn, inspect: inspect, replied: replied} }
}

type faultyConn struct {
	net.Conn
	inspect                func([]byte) bool
	replied                func()
	inExec, doomed, broken bool
}

func (c *faultyConn) Write(p []byte) (int, error) {
	c.doomed = !c.inspect(p) || c.doomed
	c.inExec = bytes.HasSuffix(p, []byte("exec\r\n"))
	return c.Conn.Write(p)
}

func (c *faultyConn) Read(p []byte) (int, error) {
	if c.broken {
		return 0, io.EOF
	}
	n, err := c.Conn.Read(p)
	// A transaction has run only once EXEC's array begins.
	ran := !c.inExec || bytes.Contains(p[:n], []byte("*"))
	c.broken = c.doomed && ran
	if c.broken {
		return 0, io.EOF
	}
	if c.inExec && ran && c.replied != nil {
		c.inExec = false
		c.replied()
	}
	return n, err
}

// calls makes a call of each kind, and returns their errors.
func calls(ctx context.Context, db *footfall.DB) map[string]error {
	j, key, from := jobsOn(db, civil.Clock{}, 0), strings.TrimSuffix(homeOf(db).layout.Roster(""), "roster")+"k", day.AddDays(-3)
	sketches := new(uv.MemoryStore)
	_ = jobsOver(atNoon, 0, nil, nil, sketches).visitors.Visit(context.Background(), "k", noon, "1")
	var batch footfall.Batch
	batch.AddToCounter(db.Counter(key+"n"), 1)
	batch.Expire(key+"n", time.Hour)
	return map[string]error{
		"CheckIn":    errOf(j.streaks.CheckIn(ctx, "k", day)),
		"Write":      db.Write(ctx, &batch),
		"Names":      errOf(db.Sub("k").Names(ctx)),
		"Subs":       errOf(db.Subs(ctx)),
		"Delete":     errOf(db.Delete(ctx, key+"d")),
		"SetBit":     errOf(db.Bitmap(key+"b").Set(ctx, 1, true)),
		"Ones":       errOf(collect(db.Bitmap(key + "b").Ones(ctx))),
		"Store":      db.Bitmap(key+"b").Store(ctx, bitmap.OpOr, key+"b", key+"c"),
		"Merge":      db.Sketch(key+"h").Merge(ctx, key+"i"),
		"Report":     errOf(vansOf(db, noon).Report(ctx, "k", geo.Point{})),
		"Append":     errOf(db.Stream(key+"s").Add(ctx, "k", "v")),
		"Undo":       errOf(j.streaks.Undo(ctx, "k", day)),
		"Put":        errOf(db.Index(key).Put(ctx, "1", geo.Point{}, geo.Always)),
		"All":        errOf(collect(db.Index(key).All(ctx))),
		"PushBitmap": db.PushBitmap(ctx, key+"b", nil),
		"PushStream": db.PushStream(ctx, key+"s", nil),
		"Record":     errOf(j.streaks.Record(ctx, "k", day, day)),
		"Freeze":     errOf(j.streaks.Freeze(ctx, "k", day)),
		"Top":        errOf(j.streaks.Top(ctx, day, 1)),
		"Forget":     j.streaks.Forget(ctx, "k"),
		"Unmark":     errOf(j.actives.Unmark(ctx, "k", 1, day)),
		"TopPages":   errOf(j.visitors.Top(ctx, day, day, 1)),
		"RosterID":   errOf(rosterOf(db).ID(ctx, "user0")),
		"RosterLen":  errOf(rosterOf(db).Len(ctx)),
		"Current":    errOf(j.streaks.Current(ctx, "k", day)),
		"Mark":       errOf(j.actives.Mark(ctx, "k", 1, day)),
		"Any":        errOf(j.actives.Any(ctx, "k", from, day)),
		"CountAny":   errOf(j.actives.CountAny(ctx, "k", day, day)),
		"Retention":  errOf(j.actives.Retention(ctx, "k", from, day)),
		"Visit":      j.visitors.Visit(ctx, "k", noon, "1"),
		"Count":      errOf(j.visitors.Count(ctx, from, day, "k")),
		"Total":      errOf(j.visitors.Total(ctx, "k", "kk")),
		"Add":        errOf(db.Index(key).Add(ctx, "1", geo.Point{})),
		"Remove":     errOf(db.Index(key).Remove(ctx, "1")),
		"Len":        errOf(db.Index(key).Len(ctx)),
		"Search":     errOf(db.Search(ctx, geo.Query{}, key)),
		"PushIndex":  db.PushIndex(ctx, key, nil),
		"PushSketch": db.PushSketch(ctx, key+"h", nil),
		"PullIndex":  errOf(db.PullIndex(ctx, key)),
		"PullBitmap": errOf(db.PullBitmap(ctx, key+"b")),
		"PullSketch": errOf(db.PullSketch(ctx, key+"h")),
		"PullStream": errOf(db.PullStream(ctx, key+"s")),
		"Import":     sketches.MergeInto(ctx, db.Visitors()),
	}
}

func checkCancellation(t *testing.T, b backend) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	client, c := b.client(t), tagged()
	for name, err := range calls(ctx, must(New(client, c))) {
		t.Run(name, func(t *testing.T) { wantErr(t, context.Canceled, err) })
	}
	if keys := keysLike(t, client, c.Prefix+"*"); len(keys) > 0 {
		t.Errorf("cancelled calls wrote %q", keys)
	}
}

// checkLostReplies leaves the client's retries on, as they are by default.
func checkLostReplies(t *testing.T, b backend) {
	var lose atomic.Int64 // how many more replies
	ctx, c := t.Context(), tagged()
	client := b.clientWith(t, onWrite(func(request []byte) bool {
		return !bytes.Contains(request, []byte(c.Prefix)) || lose.Add(-1) < 0
	}, nil))
	db := must(New(client, c))
	j := jobsOn(db, civil.Clock{}, 0)

	lose.Store(1)
	if old, err := client.SetBit(ctx, c.Prefix+"bare", 0, 1).Result(); old != 1 || err != nil {
		t.Fatalf("a bare SETBIT gave %d, %v, so the client did not retry it", old, err)
	}
	for name, write := range map[string]func() (first bool, err error){
		"CheckIn": func() (bool, error) { return j.streaks.CheckIn(ctx, "1", day) },
		"Mark":    func() (bool, error) { return j.actives.Mark(ctx, "7", 1, day) },
		"SetBit": func() (bool, error) {
			was, err := db.Bitmap(c.Prefix+"bits").Set(ctx, 1, true)
			return !was, err
		},
		"Add": func() (bool, error) { return db.Index(c.Prefix+"shops").Add(ctx, "1", geo.Point{}) },
	} {
		lose.Store(1)
		if first, err := write(); err == nil {
			t.Errorf("%s with its reply lost = %v, nil", name, first)
		}
		if must(write()) {
			t.Errorf("%s did not reach the server", name)
		}
	}
	lose.Store(1)
	if got := must(j.actives.Any(ctx, "7", day, day)); !slices.Equal(slices.Collect(got.Ones()), []int64{1}) {
		t.Error("a retried read is wrong")
	}

	lose.Store(1 << 30)
	for name, err := range calls(ctx, db) {
		if err == nil {
			t.Errorf("%s succeeded with no reply", name)
		}
	}
}
