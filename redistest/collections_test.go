package redistest_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/redistest"
)

// fillCollections makes the hash h, the set s and the sorted set z, each with the
// members m0 to m(n-1). The value or score of a member is its number.
func fillCollections(w *wire, n int) {
	hset, sadd, zadd := split("HSET h"), split("SADD s"), split("ZADD z")
	for i := range n {
		number := strconv.Itoa(i)
		hset = append(hset, "m"+number, number)
		sadd = append(sadd, "m"+number)
		zadd = append(zadd, number, "m"+number)
	}
	w.do(hset...)
	w.do(sadd...)
	w.do(zadd...)
}

// eachEncoding runs test with the settings that make every value small, and then large.
func eachEncoding(t *testing.T, test func(t *testing.T, srv *redistest.Server, w *wire)) {
	for _, limit := range []string{"128", "0"} {
		t.Run("entries="+limit, func(t *testing.T) {
			srv := redistest.Start(t)
			w := dialFake(t, srv)
			for _, kind := range split("hash set zset") {
				w.expect("CONFIG SET "+kind+"-max-listpack-entries "+limit, `+"OK"`)
			}
			test(t, srv, w)
		})
	}
}

func TestFieldsExpireByTheClock(t *testing.T) {
	eachEncoding(t, func(_ *testing.T, srv *redistest.Server, w *wire) {
		srv.Freeze()
		w.expect("HSET old a 1 b 2 c 3", ":3")
		w.expect("HPEXPIRE old 1500 FIELDS 1 b", "*[:1]")
		w.expect("HEXPIRE old 60 FIELDS 2 a c", "*[:1 :1]")
		w.expect("RENAME old h", `+"OK"`)
		w.expect("COPY h copy", ":1")
		w.expect("HSET copy c 4", ":0")
		w.expect("HTTL h FIELDS 2 a b", "*[:60 :2]")

		srv.Advance(1499 * time.Millisecond)
		w.expect("HGET h b", `$"2"`)
		w.expect("WATCH h", `+"OK"`)
		srv.Advance(time.Millisecond)
		w.expect("HLEN h", ":2")
		w.expect("MULTI", `+"OK"`)
		w.expect("EXEC", "*nil")

		srv.Advance(time.Minute)
		w.expect("KEYS *", `*[$"copy"]`)
		w.expect("HGETALL copy", `*[$"c" $"4"]`)
	})
}

func TestRandomMembers(t *testing.T) {
	const size = 12
	eachEncoding(t, func(t *testing.T, _ *redistest.Server, w *wire) {
		for _, command := range []string{"HRANDFIELD h %d WITHVALUES", "ZRANDMEMBER z %d WITHSCORES", "SRANDMEMBER s %d", "SPOP s %d"} {
			for _, count := range []int{1, 3, 9, size + 1, -size - 1} {
				if count < 0 && command == "SPOP s %d" {
					continue
				}
				// A fair draw of one misses some member in 300 rounds once in 10^10 times.
				drawn := map[string]bool{}
				for round := 0; round < 300 && (round < 20 || len(drawn) < size); round++ {
					fillCollections(w, size)
					for _, member := range checkDraw(t, w, fmt.Sprintf(command, count), count, size) {
						drawn[member] = true
					}
				}
				if len(drawn) != size {
					t.Errorf(command+" only ever drew %v", count, drawn)
				}
			}
		}
	})
}

// checkDraw runs a command that draws from what fillCollections made, and returns the members.
func checkDraw(t *testing.T, w *wire, command string, count, size int) (members []string) {
	t.Helper()
	reply, distinct := w.do(split(command)...), map[string]bool{}
	for i, item := range reply.Items {
		if strings.Contains(command, "WITH") && i%2 == 1 {
			if "m"+item.Text != reply.Items[i-1].Text {
				t.Fatalf("%s mixed up its pairs: %v", command, reply)
			}
			continue
		}
		members = append(members, item.Text)
		distinct[item.Text] = true
		if strings.HasPrefix(command, "SPOP") {
			w.expect("SISMEMBER s "+item.Text, ":0")
		}
	}
	if count < 0 && len(members) != -count || count > 0 && (len(members) != min(count, size) || len(distinct) != len(members)) {
		t.Fatalf("%s gave %v", command, reply)
	}
	return members
}

func TestHugeCounts(t *testing.T) {
	w := dialFake(t, redistest.Start(t))
	fillCollections(w, 1)
	for _, command := range []string{"SRANDMEMBER s", "HRANDFIELD h", "ZRANDMEMBER z"} {
		w.expect(command+" 9223372036854775807", `*[$"m0"]`)
		if reply := w.do(split(command + " -9223372036854775807")...); !strings.HasPrefix(reply.Text, "ERR value is out of range") {
			t.Errorf("%s gave %.100v", command, reply)
		}
	}
	w.do("SADD", "long", strings.Repeat("x", 1<<20))
	if reply := w.do("SRANDMEMBER", "long", "-1000000"); !strings.HasPrefix(reply.Text, "ERR value is out of range") {
		t.Errorf("a terabyte of repeats gave %.100v", reply)
	}
	w.expect("ZPOPMIN z 9223372036854775807", `*[$"m0" $"0"]`)
	w.expect("SPOP s 9223372036854775807", `*[$"m0"]`)
}

// TestScansAmidWrites checks that a scan of a large value comes in pages of the
// size asked for, and meets each member that stays, though scores change.
func TestScansAmidWrites(t *testing.T) {
	const size, pageSize = 1000, 10
	w := dialFake(t, redistest.Start(t))
	fillCollections(w, size)
	for scan, remove := range map[string]string{"HSCAN h": "HDEL h", "SSCAN s": "SREM s", "ZSCAN z": "ZREM z"} {
		met, pages := map[string]bool{}, 0
		for cursor := "0"; pages == 0 || cursor != "0"; pages++ {
			reply := w.do(split(fmt.Sprint(scan, " ", cursor, " COUNT ", pageSize))...)
			cursor = reply.Items[0].Text
			for _, item := range reply.Items[1].Items {
				met[item.Text] = true
			}
			w.do(split(fmt.Sprint(remove, " m", pages*14%size))...) // only even members go
			w.do("ZADD", "z", "XX", strconv.Itoa((pages%2*2-1)*size), fmt.Sprint("m", pages*37%size))
		}
		for i := 1; i < size; i += 2 {
			if !met[fmt.Sprint("m", i)] {
				t.Fatalf("%s missed m%d", scan, i)
			}
		}
		if pages < size/pageSize/2 || pages > 2*size/pageSize {
			t.Errorf("%s took %d pages", scan, pages)
		}
	}
}

// TestSortInACluster has the patterns that a Redis 8.8 cluster accepts and refuses.
func TestSortInACluster(t *testing.T) {
	srv := redistest.Start(t)
	srv.EnableCluster()
	w := dialFake(t, srv)
	for _, option := range []string{"BY nosort", "BY {a}*", "BY {a}[*", "GET #", "GET a", "GET {a}*->f"} {
		w.expect("SORT a "+option, "*[]")
	}
	for _, option := range []string{"BY w_*", "BY *{a}", "BY {b}*", "BY {a*}", "GET {}{a}*", "GET x?{a}*", "GET nosort"} {
		w.expect("SORT a "+option,
			`-"ERR `+split(option)[0]+` option of SORT denied in Cluster mode when keys formed by the pattern may be in different slots."`)
	}
}

// BenchmarkCollections times writes through go-redis in memory, and short reads
// of large values, which must not grow with them.
func BenchmarkCollections(b *testing.B) {
	srv := redistest.Start(b)
	fillCollections(dialFake(b, srv), 200_000)
	rdb := redis.NewClient(&redis.Options{Addr: "fake", Dialer: srv.Dial})
	defer rdb.Close()
	for _, command := range []string{
		"HSET hash # value", "LPUSH list #", "SADD set #",
		"ZRANGEBYSCORE z 100000 100001", "ZRANK z m100000", "ZSCAN z 0 COUNT 10", "HSCAN h 0 COUNT 10", "SRANDMEMBER s 10",
	} {
		words := strings.Fields(command)
		b.Run(words[0], func(b *testing.B) {
			args := make([]any, len(words))
			for n := 0; b.Loop(); n++ {
				for i, word := range words {
					args[i] = word
					if word == "#" {
						args[i] = "m" + strconv.Itoa(n)
					}
				}
				if err := rdb.Do(b.Context(), args...).Err(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
