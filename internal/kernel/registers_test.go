package kernel

import (
	"math/rand/v2"
	"testing"
)

// sampleRegisters returns every constant array, and random ones of each spread.
func sampleRegisters() []*Registers {
	rng := rand.New(rand.NewPCG(1, 1))
	var all []*Registers
	for v := range 64 {
		constant, random := new(Registers), new(Registers)
		for i := range constant {
			constant[i], random[i] = uint8(v), uint8(rng.IntN(v+1))
		}
		all = append(all, constant, random)
	}
	last := new(Registers)
	last[len(last)-1] = 63
	return append(all, last)
}

func TestPackedHoldsRegisters(t *testing.T) {
	var bySet, byPack Packed // reused, so that each sample overwrites another
	for n, regs := range sampleRegisters() {
		byPack.Pack(regs)
		for i, v := range regs {
			bySet.Set(uint(i), v)
			if got := byPack.Get(uint(i)); got != v {
				t.Fatalf("sample %d: Get(%d) = %d, want %d", n, i, got, v)
			}
		}
		if bySet != byPack {
			t.Fatalf("sample %d: Set and Pack disagree", n)
		}
	}
}

func TestRegistersRaise(t *testing.T) {
	samples := sampleRegisters()
	const guard = 65 // bytes on each side; odd, to take the registers off alignment
	for n, a := range samples {
		b := samples[n*37%len(samples)]
		var packed Packed
		packed.Pack(b)
		var want, got [guard + len(a) + guard]uint8
		for i := range a {
			want[guard+i] = max(a[i], b[i])
		}
		for _, l := range Levels() {
			regs := (*Registers)(got[guard:])
			*regs = *a
			restore := Use(l)
			regs.Raise(&packed)
			restore()
			if got != want {
				t.Fatalf("%v: sample %d is not raised to the maximum, or a guard changed", l, n)
			}
		}
	}
}

func TestRegistersHistogram(t *testing.T) {
	for n, regs := range sampleRegisters() {
		var want Histogram
		for _, v := range regs {
			want[v]++
		}
		for _, l := range Levels() {
			restore := Use(l)
			got := regs.Histogram()
			restore()
			if got != want {
				t.Fatalf("%v: sample %d: got %v, want %v", l, n, got, want)
			}
		}
	}
}

func BenchmarkRegisters(b *testing.B) {
	regs, packed := new(Registers), new(Packed)
	for i := range regs {
		regs[i] = uint8(i % 24) // the spread of a sketch of a few million
	}
	packed.Pack(regs)
	for _, l := range Levels() {
		restore := Use(l)
		b.Run("Raise/"+l.String(), func(b *testing.B) {
			for b.Loop() {
				regs.Raise(packed)
			}
		})
		b.Run("Histogram/"+l.String(), func(b *testing.B) {
			for b.Loop() {
				regs.Histogram()
			}
		})
		restore()
	}
}
