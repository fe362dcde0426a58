// Package snapshottest holds the checks that every snapshot format must pass.
package snapshottest

import (
	"bytes"
	"encoding"
	"errors"
	"io"
	"os"
	"path/filepath"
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
	for _, seed := range seeds {
		AddBody(f, marshal(f, seed))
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

// Golden returns the file testdata/name.golden.
func Golden(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".golden"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// AddBody seeds a call of [Fuzz] with the body of a snapshot, such as a golden
// file of a version that is no longer written.
func AddBody(f *testing.F, data []byte) {
	const headerSize, trailerSize = 13, 4
	f.Add(data[headerSize : len(data)-trailerSize])
}

// Streams checks that v's WriteTo gives the bytes that MarshalBinary gave just
// before it, although change runs in each call of the writer.
func Streams(t *testing.T, v interface {
	Value
	io.WriterTo
}, change func()) {
	t.Helper()
	want := marshal(t, v)
	w := &meddler{change: change}
	n, err := v.WriteTo(w)
	if err != nil || n != int64(len(want)) || !bytes.Equal(w.written, want) {
		t.Errorf("WriteTo wrote %d bytes, %v; want the %d of the moment before", n, err, len(want))
	}
	if bytes.Equal(marshal(t, v), want) {
		t.Error("change must change the value, or a fault would go unseen")
	}
}

// A meddler is a writer that changes the value that is being written.
type meddler struct {
	change  func()
	written []byte
}

func (m *meddler) Write(p []byte) (int, error) {
	m.change()
	m.written = append(m.written, p...)
	return len(p), nil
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
