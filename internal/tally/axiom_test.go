package tally

import (
	"bytes"
	"testing"

	"github.com/axiomhq/hyperloglog"
)

func TestAnotherLayoutIsNoticed(t *testing.T) {
	if !canReadSparse() {
		t.Error("the release of axiom in go.mod cannot be read")
	}
	for name, read := range map[string]func(*hyperloglog.Sketch) []key{
		"out of bounds": func(sk *hyperloglog.Sketch) []key { return keysIn(sk)[1<<20:] },
		"one key short": func(sk *hyperloglog.Sketch) []key { return keysIn(sk)[1:] },
		"dense earlier": func(sk *hyperloglog.Sketch) []key {
			keys := keysIn(sk)
			return keys[:min(len(keys), maxKeys)]
		},
	} {
		if givesKeysBack(read) {
			t.Errorf("%s: it passed", name)
		}
	}
}

func TestEveryFormGivesTheSameAnswers(t *testing.T) {
	usable := canReadSparse
	defer func() { canReadSparse = usable }()
	for _, n := range sizes {
		names := visitors("u", n)
		canReadSparse = usable
		want := filledWith(names...)

		settled := filledWith(names[:n/2]...)
		settled.Settle()
		settled.addAll(names[n/2:]...)
		settled.Settle()

		original := filledWith(names...)
		clone := original.Clone()
		original.addAll(visitors("later", 50)...)

		canReadSparse = func() bool { return false }
		for form, got := range map[string]*Tally{"settled": settled, "cloned": &clone, "without axiom": filledWith(names...)} {
			if count(got) != count(want) || AtMost(got) < count(want) || !bytes.Equal(got.Append(nil), want.Append(nil)) {
				t.Errorf("%d visitors, %s: counted %d, at most %d; want %d and the same bytes", n, form, count(got), AtMost(got), count(want))
			}
		}
	}
}
