package redisstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/streamcore"
	"github.com/footfall/footfall/internal/streamcore/consume"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/internal/testkit/redisproc"
	"github.com/footfall/footfall/redisstore/internal/wire"
	"github.com/footfall/footfall/stream"
)

func TestStreamOnFake(t *testing.T)  { t.Parallel(); streamSuite(t, fake(t)) }
func TestStreamOnRedis(t *testing.T) { t.Parallel(); streamSuite(t, oneServer(t, redisproc.Redis, 3)) }
func TestStreamOnValkey(t *testing.T) {
	t.Parallel()
	streamSuite(t, oneServer(t, redisproc.Valkey, 2))
}

func TestStreamOnCluster(t *testing.T) {
	t.Parallel()
	c := realredis.StartCluster(t, redisproc.Redis)
	streamSuite(t, clusterAt(c.Addrs()))
	t.Run("failover", func(t *testing.T) { checkConsumeFailover(t, c) })
}

// A keyedStream is a stream, and where it is.
type keyedStream struct {
	*footfall.Stream
	db  *footfall.DB
	key string
}

func freshStream(client redis.UniversalClient) keyedStream {
	db, key := must(New(client, Config{})), unique()
	return keyedStream{db.Stream(key), db, key}
}

func streamSuite(t *testing.T, b backend) {
	client := b.client(t)
	t.Run("lost replies", func(t *testing.T) { checkStreamLostReplies(t, b) })
	t.Run("what stops a consumer", func(t *testing.T) { checkConsumeStops(t, b) })
	t.Run("push of a live stream", func(t *testing.T) { checkPushOfLiveStream(t, b) })
	t.Run("long trim", func(t *testing.T) { checkLongAckedTrim(t, client) })
	t.Run("renewal with a gap", func(t *testing.T) { checkRenewalWithAGap(t, client) })
	t.Run("wrong type", func(t *testing.T) {
		s := freshStream(client)
		must(client.Set(t.Context(), s.key, "text", 0).Result())
		wantErr(t, ErrWrongType, streamCalls(t.Context(), s)...)
	})
}

func streamCalls(ctx context.Context, s keyedStream) []error {
	return []error{
		errOf(s.Add(ctx, "k", "v")), errOf(s.Len(ctx)), errOf(s.Range(ctx, stream.ID{}, stream.MaxID(), 0)),
		errOf(s.Trim(ctx, stream.MaxLen(0), stream.KeepRef)), errOf(s.Info(ctx)), s.Consume(ctx, "g", handling(func(stream.Delivery) {})),
	}
}

// handling returns a consumer that gives each entry to f, and is quick to claim.
func handling(f func(stream.Delivery)) stream.Consumer {
	return stream.Consumer{Name: "c", ClaimAfter: 50 * time.Millisecond, Handle: func(_ context.Context, d stream.Delivery) error {
		f(d)
		return nil
	}}
}

// losing returns a client that loses the replies to the first few requests that hold word.
func losing(t *testing.T, b backend, word string, times int64) redis.UniversalClient {
	var seen atomic.Int64
	return b.clientWith(t, onWrite(func(request []byte) bool {
		return !bytes.Contains(request, []byte(word+"\r\n")) || seen.Add(1) > times
	}, nil))
}

func checkStreamLostReplies(t *testing.T, b backend) {
	s := freshStream(losing(t, b, "xadd", 1))
	_, err := s.Add(t.Context(), "k", "v")
	if n := must(s.Len(t.Context())); err == nil || n != 1 {
		t.Errorf("an add whose reply was lost gave error %v, and %d entries", err, n)
	}

	const moreThanTheClientRetries = 6
	for _, word := range []string{"xreadgroup", "xack", "xpending"} {
		s := freshStream(losing(t, b, word, moreThanTheClientRetries))
		left := map[stream.ID]bool{}
		for range 10 {
			left[must(s.Add(t.Context(), "k", "v"))] = true
		}
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		wantErr(t, context.Canceled, s.Consume(ctx, "g", handling(func(d stream.Delivery) {
			delete(left, d.ID)
			if len(left) == 0 {
				cancel()
			}
		})))
		cancel()
	}
}

func checkConsumeStops(t *testing.T, b backend) {
	for want, stop := range map[error]func(redis.UniversalClient, keyedStream){
		stream.ErrClosed: func(client redis.UniversalClient, _ keyedStream) { _ = client.Close() },
		stream.ErrNoGroup: func(_ redis.UniversalClient, s keyedStream) {
			must(s.Group("g").Destroy(t.Context()))
		},
	} {
		client := b.client(t)
		s := freshStream(client)
		must(s.Add(t.Context(), "k", "v"))
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		wantErr(t, want, s.Consume(ctx, "g", handling(func(stream.Delivery) { stop(client, s) })))
		cancel()
	}
}

// checkRenewalWithAGap renews what is left of a batch, the middle of which has
// gone to another consumer.
func checkRenewalWithAGap(t *testing.T, client redis.UniversalClient) {
	ctx, s := t.Context(), freshStream(client)
	for range 3 {
		must(s.Add(ctx, "k", "v"))
	}
	m := homeOf(s.db).Streams().Member(engine.AnyKey("", s.key), "g", "slow")
	wantErr(t, nil, m.Create(ctx, streamcore.Position{EntriesRead: streamcore.Unknown}))
	batch := must(m.ReadNew(ctx, 3, time.Second))
	must(s.Group("g").Claim(ctx, "other", stream.ClaimOptions{}, stream.ID(batch[1].ID)))

	rest := []streamcore.ID{batch[0].ID, batch[2].ID}
	holders := must(m.Renew(ctx, rest))
	for _, id := range rest {
		if holders[id] != consume.Self {
			t.Errorf("%v was not renewed", id)
		}
	}
}

// checkLongAckedTrim takes several pages, on a server that lacks the policy.
func checkLongAckedTrim(t *testing.T, client redis.UniversalClient) {
	const total, read = 2*wire.MaxItems + 500, 2*wire.MaxItems + 100
	ctx, s := t.Context(), freshStream(client)
	wantErr(t, nil, errOf(client.Pipelined(ctx, func(p redis.Pipeliner) error {
		for i := range total {
			p.XAdd(ctx, &redis.XAddArgs{Stream: s.key, ID: fmt.Sprint(i + 1), Values: []string{"k", "v"}})
		}
		return nil
	})), s.Group("g").Create(ctx, stream.Position{After: stream.ID{Ms: read}}))
	if removed := must(s.Trim(ctx, stream.MaxLen(10), stream.Acked)); removed != read {
		t.Errorf("removed %d entries, want the %d that were read", removed, read)
	}
	removed, err := s.Trim(ctx, stream.MaxLen(0), stream.DelRef)
	if !errors.Is(err, errors.ErrUnsupported) && (err != nil || removed != total-read) {
		t.Errorf("DelRef removed %d entries, with error %v", removed, err)
	}
}

// checkPushOfLiveStream changes the source after every round trip.
func checkPushOfLiveStream(t *testing.T, b backend) {
	const n = wire.MaxItems + 200
	ctx, client, source := t.Context(), b.client(t), new(stream.Stream)
	for range n {
		must(source.Add("k", "v"))
	}
	g := source.Group("g")
	wantErr(t, nil, g.Create(stream.Position{}))
	must(g.Read("c", stream.ReadOptions{}))
	want := source.Info()
	spyOn(client).after = func() {
		must(source.AddWith(stream.AddOptions{Trim: stream.MaxLen(5), Policy: stream.DelRef}, "k", "later"))
	}
	s := freshStream(client)
	wantErr(t, nil, s.db.PushStream(ctx, s.key, source))
	got := must(s.Info(ctx))
	if got.Len != n || got.LastID != want.LastID || got.Groups[0].Pending != n || source.Len() != 5 {
		t.Errorf("the copy has %d entries up to %v and %d pending, want %d up to %v, all pending",
			got.Len, got.LastID, got.Groups[0].Pending, n, want.LastID)
	}
}

// A server that restarts with nothing saved has lost the group.
func TestConsumeCreatesAGroupThatAFaultLost(t *testing.T) {
	t.Parallel()
	b := fake(t)
	admin := freshStream(b.client(t))
	var down atomic.Bool
	var refusals atomic.Int64
	client := b.clientWith(t, onWrite(func([]byte) bool { return !down.Load() || refusals.Add(1) < 0 }, nil))
	must(admin.Add(t.Context(), "n", "before"))

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var wg sync.WaitGroup
	defer wg.Wait()
	wantErr(t, context.Canceled, must(New(client, Config{})).Stream(admin.key).Consume(ctx, "g", handling(func(d stream.Delivery) {
		if d.Fields.Get("n") == "after" {
			cancel()
			return
		}
		down.Store(true)
		wg.Go(func() {
			eventually(t, "the client has given up retrying", func() bool { return refusals.Load() > 10 })
			must(admin.db.Delete(ctx, admin.key))
			must(admin.Add(ctx, "n", "after"))
			down.Store(false)
		})
	})))
}

// checkConsumeFailover kills the stream's master under a running consumer.
func checkConsumeFailover(t *testing.T, c *redisproc.Cluster) {
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: c.Addrs(), ReadTimeout: 2 * time.Second})
	defer client.Close()
	s := must(New(client, Config{})).Stream("{b}" + unique()) // on the first master
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var handled sync.Map
	stopped := make(chan error)
	go func() {
		stopped <- s.Consume(ctx, "g", handling(func(d stream.Delivery) { handled.Store(d.ID, true) }))
	}()

	var attempts int
	addAndAwait := func() {
		var id stream.ID
		eventually(t, "an add succeeds", func() bool {
			attempts++
			var err error
			id, err = s.Add(ctx, "attempt", fmt.Sprint(attempts))
			return err == nil
		})
		eventually(t, "it is handled", func() bool { _, ok := handled.Load(id); return ok })
	}
	addAndAwait()
	c.Masters[0].Stop()
	for _, node := range slices.Concat(c.Masters[1:], c.Replicas) {
		must(nodeOf(t, node).ConfigSet(ctx, "cluster-node-timeout", "1000").Result())
	}
	addAndAwait()
	cancel()
	wantErr(t, context.Canceled, <-stopped)

	added := map[string]bool{}
	for _, e := range must(s.Range(t.Context(), stream.ID{}, stream.MaxID(), 0)) {
		if added[e.Fields.Get("attempt")] {
			t.Errorf("%v was added twice", e.Fields)
		}
		added[e.Fields.Get("attempt")] = true
	}
}
