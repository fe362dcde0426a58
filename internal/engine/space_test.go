package engine

import "testing"

func TestOnlyAHashTagKeepsItsBrace(t *testing.T) {
	for prefix, want := range map[string]Space{
		"{eu}": "sub({eu}):", "a{b}{": "sub(a{b}{):", "{}": "sub(%7B}):", "{}{a}": "sub(%7B}%7Ba}):", "a{": "sub(a%7B):", "}{": "sub(}%7B):",
	} {
		got := Space("").Sub(prefix)
		if back, _, ok := CutSub(string(got)); got != want || !ok || back != prefix {
			t.Errorf("%q is %q, which reads back as %q; want %q", prefix, got, back, want)
		}
	}
}
