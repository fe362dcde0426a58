package transfer

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/home"
)

func TestEveryKindIsCopied(t *testing.T) {
	for _, kind := range home.Kinds {
		if !slices.ContainsFunc(jobs, func(j job) bool { return j.kind == kind }) {
			t.Errorf("no job copies the kind %s", kind.Name)
		}
	}
}

func TestWildcardsAgainstRegexps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(letters string) string {
		b := make([]byte, random.IntN(6))
		for i := range b {
			b[i] = letters[random.IntN(len(letters))]
		}
		return string(b)
	}
	for range 3000 {
		wanted, name := text("ab*"), text("ab")
		want := regexp.MustCompile("^" + strings.ReplaceAll(wanted, "*", ".*") + "$").MatchString(name)
		c := newChoice([]string{wanted})
		if got := c.takes(name); got != want || (len(c.unmatched()) == 0) != want {
			t.Fatalf("%q takes %q: %v, and %q is unmatched", wanted, name, got, c.unmatched())
		}
	}
}

func TestLeftoversInSubsKeepTheirFirstWord(t *testing.T) {
	var l leftovers
	for i := range 20 {
		l.add(fmt.Sprintf("sub(a):session:%c", 'a'+i), "string")
		l.add(fmt.Sprint("sub(a):sub(b):likes_", i), "string")
	}
	want := []Leftover{{20, "sub(*):session:*", "string"}, {20, "sub(*):sub(*):likes_*", "string"}}
	if got := l.list(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLeftovers(t *testing.T) {
	var l leftovers
	for i := range 20 {
		l.add(fmt.Sprint("shop:", i, ":hours"), "hash")
		l.add(fmt.Sprintf("session:%c", 'a'+i), "string")
	}
	l.add("user_1", "set")
	l.add("user_2", "set")
	l.add("sub(a):tags", "set")
	l.add("sub(b):tags", "set")
	l.add("shop:7:tags", "set")
	want := []Leftover{{20, "session:*", "string"}, {20, "shop:*:hours", "hash"}, {2, "sub(*):tags", "set"}, {2, "user_*", "set"}, {1, "shop:7:tags", "set"}}
	if got := l.list(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}

	for i := range 2 * maxShapes {
		l.add(strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(i)), "list")
	}
	total := 0
	for _, left := range l.list() {
		total += left.Count
	}
	if total != 45+2*maxShapes || len(l) > maxShapes+1 || len(l.list()) > maxLeftovers+2 {
		t.Errorf("%d keys are counted in %d shapes, and listed in %d", total, len(l), len(l.list()))
	}
}
