package resp

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/footfall/footfall/internal/testkit/heap"
)

func readAll(r io.Reader) (commands [][]string, err error) {
	for in := NewReader(r); ; {
		args, err := in.Command()
		if err != nil {
			return commands, err
		}
		commands = append(commands, slices.Clone(args))
	}
}

func FuzzCommand(f *testing.F) {
	f.Add("*2\r\n$4\r\nECHO\r\n$2\r\n\r\n\r\n*1\r\n$x")
	f.Add("SET a \"b\\x00\" 'c\\''\r\n\"open")
	f.Fuzz(func(t *testing.T, input string) {
		want, wantErr := readAll(strings.NewReader(input))
		got, gotErr := readAll(iotest.OneByteReader(strings.NewReader(input)))
		if len(input) < maxLine && fmt.Sprintf("%q %v", got, gotErr) != fmt.Sprintf("%q %v", want, wantErr) {
			t.Fatalf("byte by byte: %q, %v; at once: %q, %v", got, gotErr, want, wantErr)
		}
		var w Writer
		for _, args := range want {
			w.Bulks(args)
		}
		if again, _ := readAll(bytes.NewReader(w.Buf)); !slices.EqualFunc(again, want, slices.Equal) {
			t.Errorf("%q came back as %q", want, again)
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add("%1\r\n+a\r\n*2\r\n_\r\n$1\r\nx\r\n")
	f.Fuzz(func(t *testing.T, input string) {
		want, wantErr := NewReader(strings.NewReader(input)).Reply()
		got, gotErr := NewReader(iotest.OneByteReader(strings.NewReader(input))).Reply()
		if fmt.Sprint(got, gotErr) != fmt.Sprint(want, wantErr) {
			t.Errorf("byte by byte: %v, %v; at once: %v, %v", got, gotErr, want, wantErr)
		}
	})
}

func TestDeclaredLengthsCostNothing(t *testing.T) {
	var err error
	spent := heap.Allocated(func() {
		_, err = readAll(strings.NewReader("*2147483647\r\n$536870912\r\nshort"))
	})
	if !errors.Is(err, io.EOF) || spent > 1<<20 {
		t.Errorf("allocated %d bytes, and got %v", spent, err)
	}
}
