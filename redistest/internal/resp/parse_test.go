package resp_test

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/footfall/footfall/redistest/internal/resp"
)

func TestParseReplyAgreesWithReader(t *testing.T) {
	for _, resp3 := range []bool{false, true} {
		w := resp.Writer{RESP3: resp3}
		w.Map(2)
		w.Key("a\r\nb").Double(1.5)
		w.Key("").Set(1)
		w.Bulks(nil)
		w.Null()
		w.NullArray()
		w.Int(-7)
		w.OK()
		w.Error("ERR no")
		w.Text("text")
		reader := resp.NewReader(bytes.NewReader(w.Buf))
		for rest := string(w.Buf); rest != ""; {
			var got resp.Reply
			got, rest = resp.ParseReply(rest)
			if want, err := reader.Reply(); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("got %v, want %v (%v)", got, want, err)
			}
		}
	}
}
