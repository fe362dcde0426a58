package streamcore

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func idsOf(s *Stream) (ids []ID) {
	for _, e := range s.Read(ID{}, 0) {
		ids = append(ids, e.ID)
	}
	return ids
}

// afterAckedTrim returns the IDs that t should leave, by looking at every one.
func afterAckedTrim(s *Stream, t Trim) []ID {
	left := int64(s.Len())
	return slices.DeleteFunc(idsOf(s), func(id ID) bool {
		needed := slices.ContainsFunc(s.groups, func(g *Group) bool { return g.last.Less(id) || g.pending.get(id) != nil })
		if needed || t.Strategy == ByMaxLen && left <= t.MaxLen || t.Strategy == ByMinID && !id.Less(t.MinID) {
			return false
		}
		left--
		return true
	})
}

func TestAckedTrimEqualsAFullScan(t *testing.T) {
	for seed := range uint64(32) {
		rng, s := rand.New(rand.NewPCG(seed, 0)), new(Stream)
		near := func() ID { return ID{Ms: s.last.Ms - rng.Uint64N(min(s.last.Ms, 20<<(seed%4))+1)} }
		for step := range 1500 {
			name, consumer := string(rune('a'+rng.IntN(2))), string(rune('a'+rng.IntN(4)))
			s.CreateGroup(name, near(), Unknown)
			switch g, n := s.Group(name), rng.IntN(100); {
			case n < 30:
				s.Append(ID{Ms: s.last.Ms + 1}, []string{"k", "v"})
			case n < 45:
				g.ReadNew(consumer, rng.IntN(8), n < 34, 0)
			case n < 65:
				g.Ack(near())
			case n < 67:
				g.DeleteConsumer(consumer)
			case n < 68:
				s.DestroyGroup(name)
			case n < 70:
				g.SetID(near(), Unknown)
			case n < 73:
				g.Claim(consumer, []ID{near()}, Claim{Force: true}, 0)
			case n < 75 && seed%2 == 0:
				s.Delete(near(), Policy(rng.IntN(3)))
			case n < 76:
				s.Trim(Trim{Strategy: ByMinID, MinID: near(), Policy: Policy(rng.IntN(2))})
			case n < 80:
				if o := (SetID{Last: near(), EntriesAdded: Unknown}); s.CheckSetID(o) == nil {
					s.SetID(o)
				}
			default:
				trim := Trim{Strategy: ByMaxLen + Strategy(n%2), MaxLen: rng.Int64N(int64(s.Len()) + 1), MinID: near(), Policy: Acked, Thorough: true}
				before, want := s.Len(), afterAckedTrim(s, trim)
				if removed, got := s.Trim(trim), idsOf(s); !slices.Equal(got, want) || removed != before-len(want) {
					t.Fatalf("seed %d, step %d: %+v removed %d and left %v, want %v", seed, step, trim, removed, got, want)
				}
			}
		}
		wantNoWeightLeft(t, s.Clone())
		wantNoWeightLeft(t, s)
	}
}

// wantNoWeightLeft empties s, to show that its running totals have not drifted.
func wantNoWeightLeft(t *testing.T, s *Stream) {
	t.Helper()
	s.Trim(Trim{Strategy: ByMaxLen})
	for len(s.groups) > 0 {
		s.DestroyGroup(s.groups[0].name)
	}
	if w := s.Weight(); w != 0 {
		t.Fatalf("an empty stream weighs %d", w)
	}
}

// The test takes entries out of the pending list behind the stream's back. A
// trim that looked at them again would remove them.
func TestAckedTrimLooksAtAHeldEntryOnce(t *testing.T) {
	const n = 1000
	s, trim := new(Stream), Trim{Strategy: ByMaxLen, Policy: Acked, Thorough: true}
	for ms := range uint64(n) {
		s.Append(ID{Ms: ms + 1}, []string{"k", "v"})
	}
	g := s.CreateGroup("g", ID{}, Unknown)
	g.ReadNew("c", 0, false, 0)
	s.Trim(trim)
	g.Ack(ID{Ms: 1})
	g.Ack(ID{Ms: n / 2})
	g.pending = tree[delivery]{}
	if removed := s.Trim(trim); removed != 2 {
		t.Fatalf("removed %d entries, want the 2 that were acknowledged", removed)
	}
}

func TestAckedTrimAfterIDsGoBack(t *testing.T) {
	s, trim := new(Stream), Trim{Strategy: ByMaxLen, Policy: Acked, Thorough: true}
	s.Append(ID{Ms: 9}, []string{"k", "v"})
	s.CreateGroup("g", ID{}, Unknown).ReadNew("c", 0, false, 0)
	s.Trim(trim)
	s.Trim(Trim{Strategy: ByMaxLen})
	s.SetID(SetID{EntriesAdded: Unknown})
	s.Append(ID{Ms: 1}, []string{"k", "v"})
	if s.Trim(trim) != 1 {
		t.Fatal("the new entry stayed, though the group is past it")
	}
}
