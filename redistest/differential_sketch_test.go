package redistest_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall/redistest/internal/resp"
)

// sketchKeys returns the keys of a HyperLogLog command, or nil for any other.
func sketchKeys(args []string) []string {
	switch strings.ToUpper(args[0]) {
	case "PFADD":
		return args[1:min(2, len(args))]
	case "PFCOUNT", "PFMERGE":
		return args[1:]
	}
	return nil
}

// refusedCorruptSketch reports whether the fake refused a sketch that another
// command really had scribbled on, going by what Redis held just before. Redis
// may write to such a sketch, even if it then refuses too.
func (e *episode) refusedCorruptSketch(args []string, got resp.Reply) bool {
	return got.Kind == '-' && strings.HasPrefix(got.Text, "INVALIDOBJ") &&
		slices.ContainsFunc(sketchKeys(args), func(key string) bool { return isCorruptSketch(e.lastRead[key]) })
}

// isCorruptSketch reports whether s has a sketch's header, and registers that
// no run of PFADD gives. It shares no code with the fake.
func isCorruptSketch(s string) bool {
	const header, registers, width, maxRank = 16, 16384, 6, 51
	if len(s) < header || s[:4] != "HYLL" {
		return false
	}
	body := s[header:]
	if dense := s[4] == 0; dense && len(body) == registers*width/8 {
		for bit := 0; bit < registers*width; bit += width {
			pair := int(body[bit/8]) | int(body[min(bit/8+1, len(body)-1)])<<8
			if pair>>(bit%8)%(1<<width) > maxRank {
				return true
			}
		}
	}
	if sparse := s[4] == 1; !sparse {
		return false
	}
	covered := 0
	for i := 0; i < len(body); i++ {
		switch op := int(body[i]); {
		case op&0x80 != 0: // 1vvvvvxx: a run of one value
			covered += op&3 + 1
		case op&0x40 == 0: // 00xxxxxx: a few zeros
			covered += op + 1
		case i+1 == len(body):
			return true
		default: // 01xxxxxx xxxxxxxx: many zeros
			i++
			covered += (op&0x3f)<<8 + int(body[i]) + 1
		}
	}
	return covered != registers
}

func TestOnlyACorruptSketchIsExcused(t *testing.T) {
	const sparse, dense = "HYLL\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80", "HYLL\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x80"
	zeros := strings.Repeat("\x00", 12287)
	for held, want := range map[string]bool{
		"": false, sparse + "\x7f\xff": false, sparse + "\x7f\xfe\x80": false, dense + "\x33" + zeros: false,
		sparse + "\x7f\xfe": true, sparse + "\x7f\xff\x80": true, sparse + "\x7f": true, dense + "\x34" + zeros: true,
	} {
		e := &episode{lastRead: map[string]string{"h": held}}
		if got := e.refusedCorruptSketch(split("PFCOUNT h"), resp.Reply{Kind: '-', Text: "INVALIDOBJ"}); got != want {
			t.Errorf("%.20q: excused = %v", held, got)
		}
	}
}
