// Package redisproc runs a real Redis or Valkey server on loopback, for tests
// and benchmarks.
package redisproc

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The programs that this package can run, looked up on PATH.
const (
	Redis  = "redis-server"
	Valkey = "valkey-server"
)

// A Server is a running server process that keeps nothing on disk.
type Server struct {
	Addr string // host:port

	// Stop kills the process and removes its directory. It may be called again.
	Stop func()

	port, busPort string
}

var errExited = errors.New("exited")

// Start runs program on a free loopback port, with args after the defaults,
// and waits until it is ready. If the program is not on PATH, the error is
// [exec.ErrNotFound].
func Start(ctx context.Context, program string, args ...string) (s *Server, err error) {
	// Another process can take a port between our choosing it and the server's
	// binding it.
	for range 3 {
		s, err = start(ctx, program, args)
		if !errors.Is(err, errExited) {
			break
		}
	}
	return s, err
}

func start(ctx context.Context, program string, args []string) (*Server, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	busPort, err := freePort() // used only with --cluster-enabled
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "redisproc")
	if err != nil {
		return nil, err
	}
	logFile := filepath.Join(dir, "log")
	cmd := exec.Command(program, append([]string{
		"--bind", "127.0.0.1", "--port", port, "--cluster-port", busPort,
		"--dir", dir, "--logfile", logFile, "--save", "", "--appendonly", "no",
	}, args...)...)
	dieWithParent(cmd)
	if err := cmd.Start(); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the log says more than the status
		close(exited)
	}()
	s := &Server{
		Addr: net.JoinHostPort("127.0.0.1", port),
		port: port, busPort: busPort,
		Stop: sync.OnceFunc(func() {
			_ = cmd.Process.Kill() // fails only if it has already exited
			<-exited
			_ = os.RemoveAll(dir)
		}),
	}
	if err := awaitReady(ctx, logFile, exited); err != nil {
		s.Stop()
		return nil, fmt.Errorf("%s: %w", program, err)
	}
	return s, nil
}

// awaitReady reads the server's own log, since an answer on the port could
// come from whoever else took it.
func awaitReady(ctx context.Context, logFile string, exited <-chan struct{}) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-exited:
			log, _ := os.ReadFile(logFile)
			return fmt.Errorf("%w at start:\n%s", errExited, log)
		case <-time.After(5 * time.Millisecond):
			if log, _ := os.ReadFile(logFile); strings.Contains(string(log), "Ready to accept connections") {
				return nil
			}
		}
	}
}

func freePort() (string, error) {
	l, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return "", err
	}
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port), l.Close()
}
