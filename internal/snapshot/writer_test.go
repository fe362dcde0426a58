package snapshot

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

var streamed = Format{Name: "streamed", Magic: "TEST", Version: 3}

func TestWriteGivesAppendsBytesFromASmallBuffer(t *testing.T) {
	const item = "0123456789"
	for _, items := range []int{0, 1, 100_000} {
		var got bytes.Buffer
		n, err := streamed.Write(&got, func(w *Writer) {
			for range items {
				w.Buf = append(w.Buf, item...)
				if !w.Spill() || len(w.Buf) >= spillAt {
					t.Fatalf("%d bytes are left after a spill", len(w.Buf))
				}
			}
		})
		want := streamed.Append(nil, func(b []byte) []byte { return append(b, bytes.Repeat([]byte(item), items)...) })
		if err != nil || n != int64(len(want)) || !bytes.Equal(got.Bytes(), want) {
			t.Errorf("%d items: wrote %d bytes, %v; want Append's %d", items, n, err, len(want))
		}
	}
}

func TestWriteReportsFailures(t *testing.T) {
	r, closed := io.Pipe()
	_ = r.Close()
	if _, err := streamed.Write(closed, func(*Writer) {}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("to a closed pipe: got %v", err)
	}
	_, err := streamed.Write(io.Discard, func(w *Writer) {
		if w.Measuring() {
			w.Buf = append(w.Buf, 1)
		}
	})
	if err == nil {
		t.Error("a body that changed its length got no error")
	}
}

func TestADecoderLearnsTheVersion(t *testing.T) {
	older := streamed
	older.Version = 2
	var got byte
	err := streamed.Decode(older.AppendFrom(nil, func(*Writer) {}), func(r *Reader) { got = r.Version() })
	if err != nil || got != 2 {
		t.Errorf("got version %d, %v; want 2", got, err)
	}
}

func TestWriteCallsTheWriterBeforeTheBody(t *testing.T) {
	var got bytes.Buffer
	_, err := streamed.Write(&got, func(*Writer) {
		if got.Len() == 0 {
			t.Error("the body was asked for before anything was written")
		}
	})
	if err != nil {
		t.Error(err)
	}
}
