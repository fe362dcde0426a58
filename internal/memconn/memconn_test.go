package memconn

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestDeadlines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, _ := New()
		start := time.Now()
		_ = a.SetDeadline(start.Add(time.Hour))
		time.AfterFunc(time.Second, func() { _ = a.SetDeadline(start.Add(3 * time.Second)) })
		_, err := a.Read(make([]byte, 1))
		if timeout, ok := errors.AsType[net.Error](err); !ok || !timeout.Timeout() || time.Since(start) != 3*time.Second {
			t.Errorf("after %v, Read gave %v", time.Since(start), err)
		}
		if _, err := a.Write([]byte("late")); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("Write gave %v", err)
		}
	})
}

func TestWritesOutliveClose(t *testing.T) {
	a, b := New()
	if _, err := a.Write(make([]byte, 3*maxIdleBuffer)); err != nil {
		t.Fatal(err)
	}
	a.Close()
	<-b.Ended()
	if got, err := io.ReadAll(b); len(got) != 3*maxIdleBuffer || err != nil {
		t.Errorf("read %d bytes, %v", len(got), err)
	}
	if _, err := a.Read(make([]byte, 1)); !errors.Is(err, net.ErrClosed) {
		t.Errorf("Read after Close gave %v", err)
	}
}
