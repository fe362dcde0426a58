package dump

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/footfall/footfall/internal/testkit/heap"
	"github.com/footfall/footfall/internal/testkit/realredis"
)

func sealed(body string) string { return string((&encoder{[]byte(body)}).seal()) }

// fromRedis are bodies that Redis 8.8 wrote.
var fromRedis = map[string]Value{
	"\x00\xc1,\x01": String("300"),
	"\x12\x01\x02\x10\x10\x00\x00\x00\x03\x00\x81a\x02\x01\x01\xf1x\xec\x03\xff":   List{"a", "1", "-5000"},
	"\x0b\x0e\x02\x00\x00\x00\x03\x00\x00\x00\xfd\xff\x01\x00\x02\x00":             Set{"-3", "1", "2"},
	"\x14\x11\x11\x00\x00\x00\x04\x00\xdf\xfd\x02\x01\x01\x02\x01\x81a\x02\xff":    Set{"-3", "1", "2", "a"},
	"\x11\x17\x17\x00\x00\x00\x04\x00\x81a\x02\x831.5\x04\x81b\x02\x83inf\x04\xff": SortedSet{{"a", 1.5}, {"b", math.Inf(1)}},
	"\x18\x00\xd8\xc3,\xbb\x03\x00\x00\x02\x06\x01b\x02xx\x00\x01d\xc3\t@M\x01aa\xe0@\x00\x01aa": Hash{
		{"b", "xx", 4102444800005}, {"d", strings.Repeat("a", 77), 0},
	},
}

const streamFromRedis = "\x1b\x01\x10\x00\x00\x00\x00\x00\x00\x00\x05\x00\x00\x00\x00\x00\x00\x00\x01" +
	"\x1d\x1d\x00\x00\x00\n\x00\x01\x01\x00\x01\x01\x01\x81f\x02\x00\x01\x02\x01\x00\x01\x00\x01\x81v\x02\x04\x01\xff" +
	"\x01\x05\x01\x05\x01\x00\x00\x01\x01\x01g\x05\x01\x01" +
	"\x01\x00\x00\x00\x00\x00\x00\x00\x05\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x00\x01" +
	"\x01\x01c\x1cw<\xb2\xa2\x01\x00\x00\x1cw<\xb2\xa2\x01\x00\x00\x00" +
	"\x01\x00\x00\x00\x00\x00\x00\x00\x05\x00\x00\x00\x00\x00\x00\x00\x01@d@d\x00\x00\x00"

func TestDecode(t *testing.T) {
	for body, want := range fromRedis {
		for _, payload := range []string{sealed(body), string(Encode(want))} {
			got, err := Decode(payload)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%q: %v\n%s", payload, err, diff)
			}
		}
		for n := range len(body) {
			if _, err := Decode(sealed(body[:n])); !errors.Is(err, ErrFormat) {
				t.Errorf("%q cut to %d bytes: got %v", body, n, err)
			}
		}
	}
}

func TestReleasedEntryHasNoOwner(t *testing.T) {
	v, err := Decode(sealed(streamFromRedis))
	if err != nil {
		t.Fatal(err)
	}
	if g := v.(Stream).Group("g"); g.NumReleased() != 1 || g.NumConsumers() != 1 {
		t.Errorf("got %d released entries and %d consumers, want one of each", g.NumReleased(), g.NumConsumers())
	}
}

// Redis no longer writes ziplists, but it still reads them.
func TestZiplistReadsAsInRedis(t *testing.T) {
	items := "\x00\x02hi" + "\x04\xf8" + "\x02\xfe\x85" + "\x03\xc0\x00\x80" + "\x04\xf0\x01\x00\x80"
	payload := sealed("\x0e\x01\x1d\x1d\x00\x00\x00\x17\x00\x00\x00\x05\x00" + items + "\xff")
	client := realredis.Redis(t)
	if err := client.Restore(t.Context(), "list", 0, payload).Err(); err != nil {
		t.Fatal(err)
	}
	want := List(client.LRange(t.Context(), "list", 0, -1).Val())
	if got, err := Decode(payload); !cmp.Equal(got, Value(want)) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestListpackTrailersAreRedis(t *testing.T) {
	client := realredis.Redis(t)
	for _, size := range []int{125, 126, 4095, 4096, 16377, 16378, 16379, 2097145, 2097146, 2097147} {
		key, value := strconv.Itoa(size), strings.Repeat("x", size)
		if err := client.Do(t.Context(), "XADD", key, "1-1", "f", value).Err(); err != nil {
			t.Fatal(err)
		}
		v, err := Decode(client.Dump(t.Context(), key).Val())
		if err == nil {
			err = client.RestoreReplace(t.Context(), key, 0, string(Encode(v))).Err()
		}
		if err != nil || client.XRange(t.Context(), key, "-", "+").Val()[0].Values["f"] != value {
			t.Errorf("a value of %d bytes did not come back: %v", size, err)
		}
	}
}

func TestHostilePayloadsCostLittle(t *testing.T) {
	const huge = "\x81\x7f\xff\xff\xff\xff\xff\xff\xff"
	bodies := []string{
		"\x00\xc3\x02\x80\x1f\xff\xff\xff\x00a",         // claims to expand to 512 MB
		"\x00\xc3\x02\x03\x20\x05",                      // repeats bytes from before its start
		"\x02\x02\x01a\x01a",                            // has a member twice
		"\x05\x01\x01a\x01\x00\x00\x00\x00\x00\xf8\x7f", // has a score of NaN
		"\x01\x00", // is an empty list
		"\x0b\x08\x08\x00\x00\x00\xff\xff\xff\xff", // claims four billion integers
	}
	for kind := range 256 {
		bodies = append(bodies, string([]byte{byte(kind)})+huge)
	}
	spent := heap.Allocated(func() {
		for _, body := range bodies {
			if _, err := Decode(sealed(body)); !errors.Is(err, ErrFormat) {
				t.Errorf("%q: got %v", body, err)
			}
		}
	})
	if spent > 4<<20 {
		t.Errorf("refusing them took %d bytes", spent)
	}
}

func FuzzDecode(f *testing.F) {
	for body := range fromRedis {
		f.Add(body)
	}
	f.Add(streamFromRedis)
	f.Fuzz(func(t *testing.T, body string) {
		_, _ = DecodeLibraries(sealed(body)) // it must only not panic
		v, err := Decode(sealed(body))
		if err != nil {
			return
		}
		payload := string(Encode(v))
		again, err := Decode(payload)
		if err != nil || string(Encode(again)) != payload {
			t.Errorf("%T %q did not survive being written: %v", v, body, err)
		}
	})
}
