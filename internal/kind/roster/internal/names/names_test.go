package names

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestIndexFollowsAMap(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var x Index
	ids := map[string]int64{}
	var byID []string // "" once forgotten
	var early List
	var earlyByID []string
	for i := range 40_000 {
		name := strconv.Itoa(r.IntN(20_000))
		want, known := ids[name]
		if id, ok := x.Find(name); ok != known || id != want {
			t.Fatalf("Find(%q) = %d, %v; want %d, %v", name, id, ok, want, known)
		}
		switch {
		case !known:
			ids[name] = x.Add(name)
			byID = append(byID, name)
		case r.IntN(8) == 0:
			x.Forget(want)
			delete(ids, name)
			byID[want] = ""
		}
		if i == 1500 {
			early, earlyByID = x.Snapshot(), slices.Clone(byID)
		}
	}
	for list, want := range map[*List][]string{&x.List: byID, &early: earlyByID} {
		if list.Len() != int64(len(want)) {
			t.Fatalf("Len = %d, want %d", list.Len(), len(want))
		}
		for id, name := range want {
			if got, ok := list.Name(int64(id)); string(got) != name || ok != (name != "") {
				t.Fatalf("Name(%d) = %q, %v; want %q", id, got, ok, name)
			}
		}
	}
}
