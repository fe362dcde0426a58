package buckets

import (
	"maps"
	"slices"
	"testing"
	"time"
)

func TestAScanReadsEachLiveNameOnce(t *testing.T) {
	const readers = 3 // which does not divide the shards
	for names, wantWidest := range map[int]int{1000: 1, 3 * shardCount * largeShard: readers} {
		table, _ := probes(names)
		var batches [readers][]string
		var reads []func(map[string]*probe)
		for i := range batches {
			reads = append(reads, func(values map[string]*probe) { batches[i] = slices.Collect(maps.Keys(values)) })
		}

		seen, total, widest := map[string]bool{}, 0, 0
		for n := range table.Scan(time.UnixMilli(1000), reads...) {
			widest = max(widest, n)
			for _, name := range slices.Concat(batches[:n]...) {
				increment(table, name) // no lock is held
				seen[name] = true
				total++
			}
		}
		if total != names/2 || len(seen) != total || widest != wantWidest {
			t.Errorf("%d names, half expired: %d reads of %d names, %d shards at once", names, total, len(seen), widest)
		}
	}
}
