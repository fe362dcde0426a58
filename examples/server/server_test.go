package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/examples/internal/backend"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/internal/dataset"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/internal/testkit/redisproc"
)

var day = contract.Date(2024, 2, 29)

func testOptions(t *testing.T, clock *contract.Clock) options {
	return options{state: filepath.Join(t.TempDir(), "state"), saveEvery: time.Hour, clock: clock.Clock}
}

// start runs the service until stop is called or the test ends.
func start(t *testing.T, o options) (base string, stop func()) {
	l := contract.Must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- run(ctx, l, o) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(stop)
	return "http://" + l.Addr().String(), stop
}

// call sends a request like "GET /streak?user=ann", and decodes the reply.
func call[T any](t *testing.T, base, request string, wantStatus int) (reply T) {
	t.Helper()
	method, path, _ := strings.Cut(request, " ")
	req := contract.Must(http.NewRequestWithContext(t.Context(), method, base+path, nil))
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Error(err)
		return reply
	}
	defer resp.Body.Close()
	if err := json.NewDecoder(resp.Body).Decode(&reply); err != nil || resp.StatusCode != wantStatus {
		t.Errorf("%s: status %d, %v; want %d", request, resp.StatusCode, err, wantStatus)
	}
	return reply
}

func TestConcurrentClientsAndRestarts(t *testing.T) {
	clock := contract.NewClock(day)
	o := testOptions(t, clock)
	for i, saveEvery := range []time.Duration{time.Hour, 5 * time.Millisecond, 0} {
		clock.Set(day.AddDays(i))
		o.saveEvery = saveEvery
		base, stop := start(t, o)
		var wg sync.WaitGroup
		for client := range 8 {
			wg.Go(func() {
				for n := range 5 {
					user := fmt.Sprint("u", client, "-", n)
					first := call[checkInReply](t, base, "POST /checkin?shop=7&user="+user, 200).First
					again := call[checkInReply](t, base, "POST /checkin?shop=8&user="+user, 200).First
					if run := call[streakReply](t, base, "GET /streak?user="+user, 200); !first || again || run != (streakReply{i + 1, day}) {
						t.Errorf("day %d, %s: first %v, again %v, streak %v", i, user, first, again, run)
					}
				}
			})
		}
		wg.Wait()
		for _, query := range []string{"shop=7", "shop=8&from=2024-02-29&to=2024-02-29"} {
			if got := call[visitorsReply](t, base, "GET /visitors?"+query, 200); got.Visitors != 40 {
				t.Errorf("day %d, %s: %d visitors, want 40", i, query, got.Visitors)
			}
		}
		stop()
	}
}

func TestTwoServicesShareACluster(t *testing.T) {
	cluster := realredis.StartCluster(t, redisproc.Redis) // first, as it may skip the test
	o := testOptions(t, contract.NewClock(day))
	embedded, _ := start(t, o)
	o.redis, o.state = strings.Join(cluster.Addrs(), ","), filepath.Join(t.TempDir(), "unused")
	one, _ := start(t, o)
	other, _ := start(t, o)

	const checkIn = "POST /checkin?shop=7&user=ann"
	if !call[checkInReply](t, one, checkIn, 200).First || call[checkInReply](t, other, checkIn, 200).First {
		t.Error("the services do not agree on the first check-in")
	}
	run, seen := call[streakReply](t, other, "GET /streak?user=ann", 200), call[visitorsReply](t, one, "GET /visitors?shop=7", 200)
	if run != (streakReply{1, day}) || seen.Visitors != 1 {
		t.Errorf("got the streak %v and %d visitors", run, seen.Visitors)
	}
	call[errorReply](t, one, "GET /visitors?shop=7&from=0001-01-01&to=9999-12-31", 400)

	const nearby = "GET /nearby?lon=120.158&lat=30.277&category=cafe&limit=7&cursor="
	second := nearby + call[nearbyReply](t, embedded, nearby, 200).Next.String()
	if got, want := call[nearbyReply](t, one, second, 200), call[nearbyReply](t, embedded, second, 200); len(got.Shops) != 7 || !slices.Equal(got.Shops, want.Shops) {
		t.Errorf("the second page is %v, want %v", got, want)
	}
	if _, err := os.Stat(o.directory()); err == nil {
		t.Error("a directory was made")
	}
}

func TestOnlyAFormBodyIsRead(t *testing.T) {
	base, _ := start(t, testOptions(t, contract.NewClock(day)))
	const form, hint = "application/x-www-form-urlencoded", "form fields"
	for _, c := range []struct{ contentType, body, want string }{
		{form, "user=ann&shop=7", `"first":true`},
		{"application/json", `{"user":"ann","shop":"7"}`, hint},
		{form, `{"user":"ann","shop":"7"}`, hint},
		{form, `{"user":"100%","shop":"7"}`, hint},
		{"multipart/form-data; boundary=b", "--b--", hint},
		{form, "", `it is missing"`},
		{form, "shop=7&user=" + strings.Repeat("a", maxRequestBytes), "the body is over"},
	} {
		req := contract.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, base+"/checkin", strings.NewReader(c.body)))
		req.Header.Set("Content-Type", c.contentType)
		req.Close = true
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		reply := string(contract.Must(io.ReadAll(resp.Body)))
		_ = resp.Body.Close()
		if !strings.Contains(reply, c.want) {
			t.Errorf("%s as %s: got %s, want %s in it", c.body, c.contentType, reply, c.want)
		}
	}
}

func TestASecondCopyIsRefused(t *testing.T) {
	o := testOptions(t, contract.NewClock(day))
	base, _ := start(t, o)
	call[checkInReply](t, base, "POST /checkin?shop=7&user=ann", 200)
	if err := run(t.Context(), contract.Must(net.Listen("tcp", "127.0.0.1:0")), o); !errors.Is(err, footfall.ErrLocked) {
		t.Errorf("a second copy gives %v", err)
	}
}

func TestOneCheckInReachesEveryJob(t *testing.T) {
	clock := contract.NewClock(day.AddDays(-1))
	o := testOptions(t, clock)
	base, stop := start(t, o)
	call[checkInReply](t, base, "POST /checkin?shop=7&user=ann", 200)
	call[checkInReply](t, base, "POST /checkin?shop=7&user=cy", 200)
	clock.Set(day)
	if got := call[checkInReply](t, base, "POST /checkin?shop=7&user=ann", 200); got != (checkInReply{day, true, 2}) {
		t.Errorf("the second day's check-in gives %v", got)
	}
	if got := call[activesReply](t, base, "GET /actives?days=3", 200); fmt.Sprint(got) != "{[0 2 1] [0 2 2]}" {
		t.Errorf("the actives are %v", got)
	}
	hours := call[[]hour](t, base, "GET /hours?shop=7&date=2024-02-28", 200)
	if len(hours) != 24 || hours[0].Visitors != 2 || hours[1].Visitors != 0 {
		t.Errorf("yesterday's hours are %v", hours)
	}
	call[errorReply](t, base, "GET /hours?shop=7&date=2024-02-01", 400)
	for request, want := range []int64{1, 2, 2} {
		if got := call[onlineReply](t, base, fmt.Sprint("POST /online?device=", min(request, 1)), 200); got.Online != want {
			t.Errorf("%d devices are online, want %d", got.Online, want)
		}
	}
	call[onlineReply](t, base, "POST /online?device=0&on=false", 200)
	stop()

	db := contract.Must(footfall.Load(o.directory(), footfall.Config{}))
	events, online := contract.Must(db.Stream("server:checkins").Len(t.Context())), contract.Must(db.Bitmap("server:online").Count(t.Context()))
	if events != 3 || online != 1 {
		t.Errorf("the directory has %d events and %d devices online", events, online)
	}
}

func TestDeployWithNoGap(t *testing.T) {
	o := testOptions(t, contract.NewClock(day))
	old, stopOld := start(t, o)
	call[checkInReply](t, old, "POST /checkin?shop=7&user=ann", 200)

	o.takeOver = true
	next, _ := start(t, o)
	if run := call[streakReply](t, next, "GET /streak?user=ann", 200); run.Days != 1 {
		t.Errorf("the new copy reads the streak %v", run)
	}
	call[errorReply](t, next, "POST /checkin?shop=7&user=bob", http.StatusServiceUnavailable)
	call[checkInReply](t, old, "POST /checkin?shop=7&user=bob", 200)
	stopOld()

	for status := 0; status != http.StatusOK; time.Sleep(time.Millisecond) {
		resp, err := http.Post(next+"/checkin?shop=7&user=cy", "", nil)
		if err != nil {
			t.Fatal(err)
		}
		status = resp.StatusCode
		_ = resp.Body.Close()
	}
	if got := call[visitorsReply](t, next, "GET /visitors?shop=7", 200); got.Visitors != 3 {
		t.Errorf("after the deploy there are %d visitors, want 3", got.Visitors)
	}
}

// What a killed process leaves is a copy of its directory, with no Close.
func TestACheckInIsStoredBeforeItsReply(t *testing.T) {
	o := testOptions(t, contract.NewClock(day))
	base, _ := start(t, o)
	call[checkInReply](t, base, "POST /checkin?shop=7&user=ann", 200)

	restarted := testOptions(t, contract.NewClock(day))
	if err := os.CopyFS(restarted.directory(), os.DirFS(o.directory())); err != nil {
		t.Fatal(err)
	}
	base, _ = start(t, restarted)
	if call[checkInReply](t, base, "POST /checkin?shop=7&user=ann", 200).First {
		t.Error("the check-in was lost")
	}
}

func TestGoldenState(t *testing.T) {
	golden := contract.Must(os.ReadFile("testdata/state-v1.golden"))
	o := testOptions(t, contract.NewClock(day))
	write := func(data []byte) {
		if err := os.WriteFile(o.state, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(golden[:len(golden)-9])
	err := run(t.Context(), contract.Must(net.Listen("tcp", "127.0.0.1:0")), o)
	if left := contract.Must(os.ReadFile(o.state)); err == nil || len(left) != len(golden)-9 {
		t.Errorf("a damaged file gave %v, and has %d bytes left", err, len(left))
	}

	write(golden)
	base, _ := start(t, o)
	run, seen := call[streakReply](t, base, "GET /streak?user=ann", 200), call[visitorsReply](t, base, "GET /visitors?shop=7", 200)
	if run != (streakReply{1, day}) || seen.Visitors != 1 {
		t.Errorf("loaded streak %v and %d visitors", run, seen.Visitors)
	}
}

func TestNearbyPagesThroughACategory(t *testing.T) {
	var want, got []string
	for _, v := range dataset.MakeVenues(3000) {
		if v.Category == "cafe" && v.Point.DistanceTo(geo.Point{Lon: 120.158, Lat: 30.277}) <= 2000 {
			want = append(want, v.ID)
		}
	}
	base, _ := start(t, testOptions(t, contract.NewClock(day)))
	for cursor, more := "", true; more; more = cursor != "" {
		page := call[nearbyReply](t, base, "GET /nearby?lon=120.158&lat=30.277&category=cafe&limit=7&cursor="+cursor, 200)
		for _, s := range page.Shops {
			got = append(got, s.ID)
		}
		cursor = page.Next.String()
	}
	slices.Sort(got)
	slices.Sort(want)
	if len(want) < 15 || !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadParameters(t *testing.T) {
	base, _ := start(t, testOptions(t, contract.NewClock(day)))
	for request, want := range map[string]string{
		"GET /nearby?lon=1":                                  "lat: it is missing",
		"GET /nearby?lon=39.9&lat=116.4":                     "look swapped",
		"GET /nearby?lon=1&lat=1&radius=-5":                  "radius -5",
		"GET /nearby?lon=1&lat=1&limit=0":                    "1 to 100",
		"GET /nearby?lon=1&lat=1&cursor=abc":                 "invalid cursor",
		"GET /nearby?lon=1&lat=1&category=%zz":               "invalid URL escape",
		"POST /checkin?user=ann&shop=none":                   `no shop "none"`,
		"GET /hours?shop=7&date=9999-12-31":                  "invalid date",
		"GET /streak":                                        "user: it is missing",
		"GET /visitors?shop=7&from=2024-02-30&to=2024-03-01": "2024-02-30",
		"GET /visitors?shop=7&from=2024-03-02&to=2024-03-01": "ends before it starts",
	} {
		if got := call[errorReply](t, base, request, 400); !strings.Contains(got.Error, want) {
			t.Errorf("%s: got %q, want %q", request, got.Error, want)
		}
	}
}

func TestParseAddrs(t *testing.T) {
	if got, err := backend.ParseAddrs("a:1, [::1]:2"); err != nil || !slices.Equal(got, []string{"a:1", "[::1]:2"}) {
		t.Errorf("got %q, %v", got, err)
	}
	for _, list := range []string{",", "a:1,", "a", "a:", "redis://a:1"} {
		if got, err := backend.ParseAddrs(list); err == nil {
			t.Errorf("%q gave %q and no error", list, got)
		}
	}
}
