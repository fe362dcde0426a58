package journalv1

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/footfall/footfall/internal/snapshot"
	"github.com/footfall/footfall/internal/streamcore"
)

// The meaning of each opcode is held by the golden journals, which package
// stream and internal/testkit/released open.

// record lays out a record as the release did.
func record(op opcode, args ...any) []byte {
	b := []byte{byte(op)}
	for _, arg := range args {
		switch arg := arg.(type) {
		case string:
			b = snapshot.AppendText(b, arg)
		case int:
			b = binary.AppendVarint(b, int64(arg))
		case byte: // a flag, a policy or a small count
			b = append(b, arg)
		case streamcore.ID:
			b = streamcore.AppendID(b, arg)
		}
	}
	return b
}

const no, one = byte(0), byte(1)

func id(ms int) streamcore.ID { return streamcore.ID{Ms: uint64(ms)} }

func add(ms int) []byte { return record(opAdd, id(ms), one, "k", "v", no) }

// allPending makes n entries, and delivers them to consumer "c" of group "g".
func allPending(n int) (records [][]byte) {
	for i := range n {
		records = append(records, add(i+1))
	}
	return append(records, record(opCreateGroup, "g", id(0), -1), record(opReadNew, "g", "c", 0, 0, no))
}

func replayAll(t *testing.T, records [][]byte, flushEach bool) *Replay {
	t.Helper()
	p := New(new(streamcore.Stream))
	for _, r := range records {
		if err := p.Record(r); err != nil {
			t.Fatal(err)
		}
		if flushEach {
			p.Flush()
		}
	}
	p.Flush()
	return p
}

func TestRepeatedRereadsCostOnePass(t *testing.T) {
	const pending, rereads = 10_000, 200
	records := allPending(pending)
	for i := 1; i <= rereads; i++ {
		records = append(records, record(opReadPending, "g", "c", i, 0, id(0)), add(pending+i))
	}
	p := replayAll(t, records, false)
	got, _ := p.stream.Group("g").Delivery(id(pending))
	want := streamcore.Pending{ID: id(pending), Consumer: "c", Time: rereads, Deliveries: 1 + rereads}
	if got != want || p.visits != pending {
		t.Errorf("got %+v after %d visits, want %+v after %d", got, p.visits, want, pending)
	}
}

func TestRereadAllocatesNothingForItsEntries(t *testing.T) {
	p := replayAll(t, allPending(10_000), false)
	again := record(opReadPending, "g", "c", 1, 0, id(0))
	allocs := testing.AllocsPerRun(2, func() {
		_ = p.Record(again)
		p.Flush()
	})
	if allocs > 10 {
		t.Errorf("a reread of 10,000 entries makes %v allocations", allocs)
	}
}

func randomRecords(rng *rand.Rand, count int) [][]byte {
	last := 8
	records := allPending(last)
	for now := range count {
		consumer, some := fmt.Sprint("c", "d"[:rng.IntN(8)/7]), id(rng.IntN(last+1))
		switch n := rng.IntN(16); {
		case n < 9:
			records = append(records, record(opReadPending, "g", consumer, now, n/8, id(0)))
		case n < 11:
			last++
			records = append(records, add(last))
		case n < 12:
			records = append(records, record(opReadNew, "g", consumer, now, 0, no))
		case n < 13:
			records = append(records, record(opClaim, "g", consumer, now, 2, -1, -1, one, no, id(0), one, some))
		case n < 14:
			records = append(records, record(opDelete, byte(rng.IntN(3)), one, some))
		case n < 15:
			last++
			records = append(records, record(opAdd, id(last), one, "k", "v", one, no, 5))
		}
	}
	return records
}

func TestHoldingRereadsBackChangesNothing(t *testing.T) {
	// Here an entry that was trimmed while pending is added again.
	comesBack := append(allPending(1), record(opTrim, one, no, 0), record(opSetID, id(0), -1, id(0)),
		record(opReadPending, "g", "c", 1, 0, id(0)), add(1))
	histories := [][][]byte{comesBack}
	for seed := range uint64(50) {
		histories = append(histories, randomRecords(rand.New(rand.NewPCG(seed, 0)), 60))
	}
	for i, records := range histories {
		held, plain := replayAll(t, records, false).stream, replayAll(t, records, true).stream
		if !bytes.Equal(held.AppendBody(nil), plain.AppendBody(nil)) {
			t.Fatalf("history %d ends differently", i)
		}
	}
}

// FuzzRecord takes a list of records. Whatever they make must save and load.
func FuzzRecord(f *testing.F) {
	var seed []byte
	for _, r := range randomRecords(rand.New(rand.NewPCG(1, 0)), 30) {
		seed = snapshot.AppendText(seed, r)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		p, records := New(new(streamcore.Stream)), snapshot.NewReader(data)
		for r := records.Bytes(); records.OK(); r = records.Bytes() {
			if err := p.Record(r); errors.Is(err, snapshot.ErrCorrupt) {
				return
			} else if err != nil {
				t.Fatal(err)
			}
		}
		p.Flush()
		body := snapshot.NewReader(p.stream.AppendBody(nil))
		streamcore.ReadBody(body)
		if err := body.Finish(); err != nil {
			t.Fatal(err)
		}
	})
}
