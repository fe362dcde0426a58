package collection

import (
	"strconv"
	"testing"
)

// TestWritesDoNotAllocate holds the common writes to no allocation but for growth,
// which the average rounds away.
func TestWritesDoNotAllocate(t *testing.T) {
	const writes = 1000
	limits := SetLimits{Limits{Entries: 128, Value: 64}, 512}
	var h Hash
	var s Set
	var l List
	for name, write := range map[string]func(item string){
		"Hash.Set":  func(item string) { h.Set(item, item, limits.Limits) },
		"Set.Add":   func(item string) { s.Add(item, limits) },
		"List.Push": func(item string) { l.Push(Left, item) },
	} {
		var items []string
		for i := range writes + 1 { // AllocsPerRun warms up with one more
			items = append(items, "m"+strconv.Itoa(i))
		}
		allocs := testing.AllocsPerRun(writes, func() {
			write(items[0])
			items = items[1:]
		})
		if allocs > 0 {
			t.Errorf("%s allocates %v times", name, allocs)
		}
	}
}
