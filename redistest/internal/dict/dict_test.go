package dict

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"
)

// TestScanAmidWrites keeps a built-in map in step, while the size swings up and down.
func TestScanAmidWrites(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var m Map[int]
	model := map[string]int{}
	for round := range 20 {
		unmet := maps.Clone(model) // the keys that this scan owes
		for cursor, more := uint64(0), true; more; more = cursor != 0 {
			cursor = m.Scan(cursor, 1+r.IntN(20), func(key string, _ int) { delete(unmet, key) })
			for range 100 {
				key := strconv.Itoa(r.IntN(1000))
				_, had := model[key]
				if round%5 < 3 && r.IntN(10) > 0 {
					model[key] = r.Int()
					if m.Put(key, model[key]) == had {
						t.Fatalf("Put(%q) reported %v", key, had)
					}
					continue
				}
				delete(model, key)
				delete(unmet, key)
				if m.Delete(key) != had {
					t.Fatalf("Delete(%q) reported %v", key, !had)
				}
			}
		}
		if len(unmet) > 0 {
			t.Fatalf("round %d: the scan missed %v", round, unmet)
		}
		if !maps.Equal(maps.Collect(m.Clone().All()), model) || m.Len() != len(model) {
			t.Fatalf("round %d: the entries differ from the model's", round)
		}
		for key, want := range model {
			if got, ok := m.Get(key); !ok || got != want {
				t.Fatalf("Get(%q) = %d, %v, want %d", key, got, ok, want)
			}
		}
	}
}
