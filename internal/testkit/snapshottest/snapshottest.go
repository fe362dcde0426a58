// Package snapshottest holds the checks that every snapshot format must pass.
package snapshottest

import (
	"bytes"
	"encoding"
	"errors"
	"testing"

	"github.com/footfall/footfall/internal/snapshot"
)

// A Value can be saved and loaded. Equal values must save as equal bytes.
type Value interface {
	encoding.BinaryMarshaler
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

// RefusesDamage checks that receiver refuses every truncation and every flipped
// bit of saved's snapshot, names a newer version as such, and stays as it was.
// It then checks that the whole snapshot replaces receiver's contents.
func RefusesDamage(t *testing.T, f snapshot.Format, saved, receiver Value) {
	t.Helper()
	good, before := marshal(t, saved), marshal(t, receiver)
	if bytes.Equal(good, before) {
		t.Fatal("the two values must differ, or a change would go unseen")
	}
	refuse := func(data []byte, want error, damage string, at int) {
		t.Helper()
		if err := receiver.UnmarshalBinary(data); !errors.Is(err, want) {
			t.Fatalf("%s %d: got error %v, want %v", damage, at, err, want)
		}
		if !bytes.Equal(marshal(t, receiver), before) {
			t.Fatalf("%s %d: the receiver changed", damage, at)
		}
	}
	for n := range good {
		refuse(good[:n], snapshot.ErrCorrupt, "cut to length", n)
	}
	for bit := range 8 * len(good) {
		flipped := bytes.Clone(good)
		flipped[bit/8] ^= 1 << (bit % 8)
		refuse(flipped, snapshot.ErrCorrupt, "flipped bit", bit)
	}
	f.Version++
	refuse(frame(f, nil), snapshot.ErrVersion, "version", int(f.Version))

	if err := receiver.UnmarshalBinary(good); err != nil {
		t.Fatal(err)
	}
	got, err := receiver.AppendBinary([]byte("prefix"))
	if err != nil || string(got) != "prefix"+string(good) {
		t.Fatalf("after loading, AppendBinary = %q, %v; want the prefix and %q", got, err, good)
	}
}

// Fuzz feeds a decoder arbitrary bodies in a valid frame, since a fuzzer would
// never get past the checksum. Whatever loads must save and load again
// unchanged, and then goes to use, which should exercise it.
func Fuzz[V Value](f *testing.F, format snapshot.Format, fresh func() V, use func(*testing.T, V), seeds ...V) {
	overhead := len(frame(format, nil))
	for _, seed := range seeds {
		data := marshal(f, seed)
		f.Add(data[overhead-4 : len(data)-4])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		v, again := fresh(), fresh()
		if err := v.UnmarshalBinary(frame(format, body)); err != nil {
			if !errors.Is(err, snapshot.ErrCorrupt) {
				t.Fatalf("got error %v, want %v", err, snapshot.ErrCorrupt)
			}
			return
		}
		data := marshal(t, v)
		if err := again.UnmarshalBinary(data); err != nil {
			t.Fatalf("loading what was just saved: %v", err)
		}
		if !bytes.Equal(marshal(t, again), data) {
			t.Fatal("saving and loading changed the value")
		}
		use(t, v)
	})
}

func frame(f snapshot.Format, body []byte) []byte {
	return f.Append(nil, func(dst []byte) []byte { return append(dst, body...) })
}

func marshal(t testing.TB, v Value) []byte {
	t.Helper()
	data, err := v.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	return data
}
