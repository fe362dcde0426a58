package streamcore

import (
	"strconv"
	"testing"
)

func FuzzCanonicalInt(f *testing.F) {
	for _, s := range []string{
		"", "0", "-0", "-", "00", "01", "+1", "-1", "12x", "1/", "1:", "999999999999999999", "9999999999999999999",
		"9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809", "10000000000000000000",
	} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		want, err := strconv.ParseInt(s, 10, 64)
		wantOK := err == nil && strconv.FormatInt(want, 10) == s
		if got, ok := canonicalInt(s); ok != wantOK || ok && got != want {
			t.Errorf("canonicalInt(%q) = %d, %v; want %d, %v", s, got, ok, want, wantOK)
		}
	})
}
