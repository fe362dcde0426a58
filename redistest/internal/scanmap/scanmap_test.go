package scanmap

import (
	"maps"
	"math/rand/v2"
	"strconv"
	"testing"
)

// A scan of a map that keeps changing meets each key that stays, and does no
// more work for a page than count asks.
func TestScanWhileChanging(t *testing.T) {
	for seed := range uint64(50) {
		const names, count = 200, 7
		r := rand.New(rand.NewPCG(seed, 0))
		var m Map[int]
		model := map[string]int{}
		change := func() (key string) {
			key = strconv.Itoa(r.IntN(names))
			_, had := model[key]
			if r.IntN(3) == 0 {
				delete(model, key)
				if m.Delete(key) != had {
					t.Fatalf("seed %d: Delete(%s) is wrong", seed, key)
				}
				return key
			}
			model[key] = r.Int()
			if m.Put(key, model[key]) == had {
				t.Fatalf("seed %d: Put(%s) is wrong", seed, key)
			}
			return key
		}
		for range names {
			change()
		}
		unmet := maps.Clone(model)
		for cursor, started := uint64(0), false; !started || cursor != 0; started = true {
			visits := 0
			cursor = m.Scan(cursor, count, func(key string, _ int) {
				visits++
				delete(unmet, key)
			})
			if visits > count {
				t.Fatalf("seed %d: a page visited %d keys", seed, visits)
			}
			for range 5 {
				delete(unmet, change())
			}
		}
		if len(unmet) > 0 || !maps.Equal(maps.Collect(m.All()), model) {
			t.Errorf("seed %d: missed %v, or the contents differ from the model's", seed, unmet)
		}
	}
}
