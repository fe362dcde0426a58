package snapshot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"strings"
	"testing"
)

var testFormat = Format{Name: "test.Value", Magic: "TEST", Version: 2}

func frame(f Format, body string) []byte {
	return f.Append(nil, func(b []byte) []byte { return append(b, body...) })
}

// decode returns the whole body that f finds in data, and whether it got that far.
func decode(f Format, data []byte) (body string, read bool, err error) {
	err = f.Decode(data, func(r *Reader) { body, read = string(r.Next(len(r.rest))), true })
	return body, read, err
}

// crc32c is the checksum by its definition, a bit at a time.
func crc32c(data string) uint32 {
	sum := ^uint32(0)
	for _, b := range []byte(data) {
		sum ^= uint32(b)
		for range 8 {
			sum = sum>>1 ^ sum&1*0x82f63b78
		}
	}
	return ^sum
}

func TestFrameLayout(t *testing.T) {
	const head = "TEST\x02\x03\x00\x00\x00\x00\x00\x00\x00abc"
	want := binary.LittleEndian.AppendUint32([]byte("before"+head), crc32c(head))
	got := testFormat.Append([]byte("before"), func(b []byte) []byte { return append(b, "abc"...) })
	if !bytes.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDamageNeverReachesTheBodyReader(t *testing.T) {
	for _, body := range []string{"", "a body"} {
		good := frame(testFormat, body)
		if got, _, err := decode(testFormat, good); got != body || err != nil {
			t.Fatalf("got %q, %v; want %q", got, err, body)
		}
		damaged := [][]byte{append(bytes.Clone(good), 0), bytes.Repeat(good, 2)}
		for n := range good {
			damaged = append(damaged, good[:n], good[n+1:])
		}
		for bit := range 8 * len(good) {
			flipped := bytes.Clone(good)
			flipped[bit/8] ^= 1 << (bit % 8)
			damaged = append(damaged, flipped)
		}
		for _, data := range damaged {
			if _, read, err := decode(testFormat, data); read || !errors.Is(err, ErrCorrupt) || errors.Is(err, ErrVersion) {
				t.Fatalf("%q: read the body: %v; error %v", data, read, err)
			}
		}
	}
}

func TestKindsAndVersions(t *testing.T) {
	for _, c := range []struct {
		magic   string
		version byte
		want    error
		text    string
	}{
		{"TEST", 0, ErrCorrupt, "version 0"},
		{"TEST", 1, nil, ""},
		{"TEST", 2, nil, ""},
		{"TEST", 3, ErrVersion, "3, and this release reads up to 2"},
		{"TEST", 255, ErrVersion, "255"},
		{"ELSE", 2, ErrCorrupt, `starts with "ELSE", not "TEST"`},
		{"ELSE", 3, ErrCorrupt, `starts with "ELSE"`},
	} {
		_, read, err := decode(testFormat, frame(Format{Magic: c.magic, Version: c.version}, "x"))
		if !errors.Is(err, c.want) || read != (c.want == nil) {
			t.Errorf("%s %d: read the body: %v; error %v, want %v", c.magic, c.version, read, err, c.want)
		}
		if err != nil && (!strings.HasPrefix(err.Error(), "loading test.Value: ") || !strings.Contains(err.Error(), c.text)) {
			t.Errorf("%s %d: %q should name the value and say %q", c.magic, c.version, err, c.text)
		}
	}
}

func TestReaderReadsWhatWasAppended(t *testing.T) {
	long := strings.Repeat("x", 200)
	body := binary.AppendVarint(binary.AppendUvarint([]byte{7}, math.MaxUint64), math.MinInt64)
	body = AppendText(AppendText(AppendText(body, ""), long), []byte("é\x00"))
	r := NewReader(append(body, 2, 'a', 'b', 'c', 'd'))
	if r.Byte() != 7 || r.Uvarint() != math.MaxUint64 || r.Varint() != math.MinInt64 ||
		r.Text() != "" || r.Text() != long || string(r.Bytes()) != "é\x00" || r.Count(2) != 2 {
		t.Fatalf("a value came back wrong, with %q left", r.rest)
	}
	_ = append(r.Next(2), '!') // must not write over what follows
	if got, err := string(r.Next(2)), r.Finish(); got != "cd" || err != nil {
		t.Errorf("got %q, %v at the end", got, err)
	}
}

func TestReaderKeepsItsFirstFailure(t *testing.T) {
	huge := string(binary.AppendUvarint(nil, math.MaxUint64))
	for _, c := range []struct {
		body string
		read func(*Reader)
		want string
	}{
		{"", func(r *Reader) { r.Byte() }, "1 bytes wanted, 0 left"},
		{"ab", func(r *Reader) { r.Next(3) }, "3 bytes wanted, 2 left"},
		{"ab", func(r *Reader) { r.Next(-1) }, "-1 bytes wanted"},
		{"\x80", func(r *Reader) { r.Uvarint() }, "bad varint"},
		{"\xff" + huge, func(r *Reader) { r.Varint() }, "bad varint"},
		{"\x02abc", func(r *Reader) { r.Count(2) }, "2 items declared in 3 bytes"},
		{"\x80\x80\x80\x80\x10a", func(r *Reader) { r.Bytes() }, "4294967296 items"}, // zero as a 32-bit int
		{huge + "a", func(r *Reader) { r.Text() }, "18446744073709551615 items"},
		{"\x01\x01\x01", func(r *Reader) { r.Failf("year %d", 0) }, "year 0"},
		{"abc", func(r *Reader) { r.Byte(); _ = r.Finish() }, "2 bytes after the end"},
	} {
		err := testFormat.Decode(frame(testFormat, c.body), func(r *Reader) {
			c.read(r)
			if r.OK() || r.Byte() != 0 || r.Uvarint() != 0 || r.Varint() != 0 || r.Count(1) != 0 || r.Text() != "" || r.Next(1) != nil {
				t.Errorf("%q: the reader goes on after failing", c.body)
			}
			r.Failf("a later failure")
		})
		if !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %s", c.body, err, c.want)
		}
	}
}

func TestUnreadBodyIsCorrupt(t *testing.T) {
	if err := testFormat.Decode(frame(testFormat, "ab"), func(r *Reader) { r.Byte() }); !errors.Is(err, ErrCorrupt) {
		t.Errorf("got %v", err)
	}
}

// FuzzDecode checks that any body survives a frame, and that nothing but such a
// frame is accepted.
func FuzzDecode(f *testing.F) {
	f.Add(frame(testFormat, "a body"))
	f.Add(frame(Format{Magic: "TEST", Version: 3}, ""))
	f.Fuzz(func(t *testing.T, data []byte) {
		if body, _, err := decode(testFormat, frame(testFormat, string(data))); body != string(data) || err != nil {
			t.Fatalf("framed, it came back as %q, %v", body, err)
		}
		switch body, read, err := decode(testFormat, data); {
		case err == nil:
			if again := frame(Format{Magic: "TEST", Version: data[versionAt]}, body); !bytes.Equal(again, data) {
				t.Fatalf("accepted, but its body frames as %q", again)
			}
		case read || errors.Is(err, ErrCorrupt) == errors.Is(err, ErrVersion):
			t.Fatalf("read the body: %v; error %v", read, err)
		}
	})
}

// FuzzReader runs any reads over any body. None may give more than is there.
func FuzzReader(f *testing.F) {
	f.Add([]byte{0, 1, 2, 3, 4, 11}, []byte("\x07\x80\x01\x03\x02ab\x01c"))
	f.Fuzz(func(t *testing.T, reads, body []byte) {
		r := NewReader(body)
		for _, read := range reads {
			left, size, got := len(r.rest), int(read/6), 0
			switch read % 6 {
			case 0:
				r.Byte()
			case 1:
				r.Uvarint()
			case 2:
				r.Varint()
			case 3:
				got = len(r.Bytes())
			case 4:
				got = r.Count(size+1) * (size + 1)
			case 5:
				got = len(r.Next(size - 1))
			}
			if got < 0 || got > left || !bytes.HasSuffix(body, r.rest) || !r.OK() && got+len(r.rest) > 0 {
				t.Fatalf("read %d gave %d of %d bytes, and left %q", read, got, left, r.rest)
			}
		}
		whole := r.OK() && len(r.rest) == 0
		if err := r.Finish(); whole != (err == nil) || !whole && !errors.Is(err, ErrCorrupt) {
			t.Fatalf("read it all: %v; error %v", whole, err)
		}
	})
}
