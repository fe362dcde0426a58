package redistest_test

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/footfall/footfall/redistest/internal/resp"
)

// A looseness is one way in which the fake's reply may differ from Redis's.
// docs/compatibility.md lists them all.
type looseness struct {
	name     string
	commands string
	// allows is asked about two parts of replies that differ. The label is the
	// text of the item before them, which in a map is their key.
	allows func(label string, got, want resp.Reply) bool
}

const searches = "GEOSEARCH GEOSEARCHSTORE GEORADIUS GEORADIUS_RO GEORADIUSBYMEMBER GEORADIUSBYMEMBER_RO"

var loosenesses = []looseness{
	{"printedDigits", "GEOPOS ZRANGE ZREVRANGE ZRANGEBYSCORE ZREVRANGEBYSCORE ZSCORE ZMSCORE ZINCRBY ZADD ZRANK ZREVRANK ZSCAN " + searches, printedDigits},
	{"farDistance", "GEODIST " + searches, farDistance},
	{"clockReading", "TTL EXPIRETIME", clockReading(clockSkew/1000, 1)},
	{"clockReading", "PTTL PEXPIRETIME", clockReading(clockSkew, 1)},
	{"clockReading", "XPENDING XINFO", clockReading(clockSkew, 1e12)}, // their smaller numbers are counts
	{"undefinedOrder", "KEYS SCAN", undefinedOrder},
	{"serverStatistics", "XINFO", func(label string, got, want resp.Reply) bool {
		return label == "radix-tree-nodes" && got.Kind == want.Kind
	}},
	{"serverStatistics", "OBJECT", sharedObject},
	{"stoppedCounter", "XINFO", stoppedCounter},
}

// sharedObject allows the REFCOUNT of a value that Redis holds twice for a while.
func sharedObject(_ string, got, want resp.Reply) bool {
	return got.Kind == ':' && want.Kind == ':' && got.Text == "1" && want.Text == "2"
}

// stoppedCounter allows a count of entries to stay at its limit, where Redis's wraps.
func stoppedCounter(label string, got, want resp.Reply) bool {
	a, b, ok := numbers(got, want)
	return ok && strings.HasPrefix(label, "entries-") && a == math.MaxInt64 && b == math.MinInt64
}

func numbers(got, want resp.Reply) (a, b float64, ok bool) {
	a, errA := strconv.ParseFloat(got.Text, 64)
	b, errB := strconv.ParseFloat(want.Text, 64)
	return a, b, errA == nil && errB == nil && got.Kind == want.Kind
}

// printedDigits allows other last digits for the very same float64.
func printedDigits(_ string, got, want resp.Reply) bool {
	a, b, ok := numbers(got, want)
	return ok && a == b && got.Kind != ':' && len(want.Text) > 15
}

// farDistance allows a millimetre, beyond 5,000 km.
func farDistance(_ string, got, want resp.Reply) bool {
	a, b, ok := numbers(got, want)
	return ok && got.Kind == '$' && b > 5e6 && math.Abs(a-b) <= 1e-3
}

// clockSkew is how far apart, in milliseconds, the two servers may be when they
// run one command on a busy machine.
const clockSkew = 3000

// clockReading allows for skew in an idle time, or in a number of least or more.
func clockReading(skew, least float64) func(string, resp.Reply, resp.Reply) bool {
	return func(label string, got, want resp.Reply) bool {
		a, b, ok := numbers(got, want)
		isIdle := label == "idle" || label == "inactive" || label == idleInPending
		return ok && got.Kind == ':' && min(a, b) >= 0 && (isIdle || b >= least) && math.Abs(a-b) <= skew
	}
}

const idleInPending = "third of four"

// undefinedOrder allows the same keys in another order.
func undefinedOrder(_ string, got, want resp.Reply) bool {
	return got.IsAggregate() && want.IsAggregate() && slices.Equal(sorted(got), sorted(want))
}

func sorted(r resp.Reply) []string {
	var items []string
	for _, item := range r.Items {
		items = append(items, item.String())
	}
	slices.Sort(items)
	return items
}

// A tally counts the uses of each looseness.
type tally map[string]int

// same reports whether two replies to a command are equal, but for the
// loosenesses that the command has.
func (t tally) same(command, label string, got, want resp.Reply) bool {
	if got.Kind == want.Kind && got.Null == want.Null && got.Text == want.Text && len(got.Items) == len(want.Items) {
		equal := true
		for i := 0; equal && i < len(got.Items); i++ {
			label := ""
			if (command == "XPENDING" || command == "XREADGROUP") && i == 2 {
				label = idleInPending
			} else if i > 0 {
				label = want.Items[i-1].Text
			}
			equal = t.same(command, label, got.Items[i], want.Items[i])
		}
		if equal {
			return true
		}
	}
	for _, l := range loosenesses {
		if slices.Contains(strings.Fields(l.commands), command) && l.allows(label, got, want) {
			t[l.name]++
			return true
		}
	}
	return false
}
