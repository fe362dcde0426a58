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

// The first read leaves an alarm behind, set for a minute.
func TestAlarmFromAnEarlierRead(t *testing.T) {
	const dataComes = time.Hour
	for _, deadline := range []time.Duration{2 * time.Second, time.Minute, 2 * time.Minute, 0} {
		synctest.Test(t, func(t *testing.T) {
			a, b := New()
			start, buf := time.Now(), make([]byte, 1)
			write := func() { _, _ = b.Write([]byte{1}) }
			time.AfterFunc(time.Second, write)
			defer time.AfterFunc(dataComes, write).Stop()
			_ = a.SetReadDeadline(start.Add(time.Minute))
			if _, err := a.Read(buf); err != nil {
				t.Fatal(err)
			}

			at, want, wantErr := start.Add(deadline), deadline, os.ErrDeadlineExceeded
			if deadline == 0 {
				at, want, wantErr = time.Time{}, dataComes, nil
			}
			_ = a.SetReadDeadline(at)
			if _, err := a.Read(buf); !errors.Is(err, wantErr) || time.Since(start) != want {
				t.Errorf("Read gave %v after %v, want %v after %v", err, time.Since(start), wantErr, want)
			}
		})
	}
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
