package bitmap

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestResultsInRecycledMemory(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	x, y := make([]byte, 3*pageBytes), make([]byte, 3*pageBytes/2)
	_, _ = random.Read(x)
	_, _ = random.Read(y)
	a, _ := FromBytes(x)
	b, _ := FromBytes(y)
	for _, c := range []struct {
		build func() *Bitmap
		model func(x, y byte) byte
	}{
		{func() *Bitmap { return Or(a, b) }, func(x, y byte) byte { return x | y }},
		{func() *Bitmap { return And(a, b) }, func(x, y byte) byte { return x & y }},
		{func() *Bitmap { return Not(a) }, func(x, _ byte) byte { return ^x }},
		{func() *Bitmap { return Diff1(b, a) }, func(x, y byte) byte { return x &^ y }},
		{func() *Bitmap { return AndOr(a, b) }, func(x, y byte) byte { return x & y }},
		{a.Clone, func(x, _ byte) byte { return x }},
		{func() *Bitmap { return Or(a) }, func(x, _ byte) byte { return x }},
		{func() *Bitmap { return ExactlyOne(b, a) }, func(x, y byte) byte { return x ^ y }},
	} {
		want := make([]byte, len(x))
		copy(want, y)
		for i := range want {
			want[i] = c.model(x[i], want[i])
		}
		result := c.build()
		if !bytes.Equal(result.Bytes(), want) {
			t.Error("a result shows what its memory held before")
		}
		result.Reset()
		if result.Len() != 0 || result.Count() != 0 {
			t.Errorf("after Reset, %d of %d bits are set", result.Count(), result.Len())
		}
	}
	if !bytes.Equal(a.Bytes(), x) || !bytes.Equal(b.Bytes(), y) {
		t.Error("a source shared its memory with a result")
	}
}
