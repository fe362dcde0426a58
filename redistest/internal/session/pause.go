package session

import (
	"slices"
	"time"
)

// A pause is a CLIENT PAUSE in force. Like a blocked call's timeout, it counts
// real time, less any time that the test skips.
type pause struct {
	all      bool // it holds up reads too
	deadline time.Time
	timer    *time.Timer
	over     chan struct{}
}

// Pause holds up clients' writes, or all their commands, for timeout milliseconds.
// A pause that is in force only ever gets longer and stricter.
func (s *Server) Pause(timeout int64, all bool) {
	if s.pause == nil {
		s.pause = &pause{over: make(chan struct{})}
		s.pause.timer = time.AfterFunc(millis(timeout), func() { s.stepWhenFree(func() { s.hastenPause(0) }) })
	}
	s.pause.all = s.pause.all || all
	if deadline := time.Now().Add(millis(timeout)); deadline.After(s.pause.deadline) {
		s.pause.deadline = deadline
	}
	s.hastenPause(0)
}

// Unpause ends any pause.
func (s *Server) Unpause() {
	if s.pause != nil {
		s.pause.timer.Stop()
		close(s.pause.over)
		s.pause = nil
	}
}

// hastenPause brings the end of any pause nearer, and ends one that is due.
func (s *Server) hastenPause(skipped time.Duration) {
	if s.pause == nil {
		return
	}
	s.pause.deadline = s.pause.deadline.Add(-skipped)
	if left := time.Until(s.pause.deadline); left > 0 {
		s.pause.timer.Reset(left)
	} else {
		s.Unpause()
	}
}

// Paused reports whether a pause is holding up c's command.
func (c *Client) Paused() bool { return c.paused }

// mustPause reports whether a command has to wait for the pause to end. One
// that will be refused does not.
func (c *Client) mustPause(args []string) bool {
	s := c.Server
	if s.pause == nil {
		return false
	}
	spec, err := s.Resolve(args)
	if err != nil || c.admit(spec, args) != nil {
		return false
	}
	const writes = Write | MayReplicate
	if spec.Name == "exec" && slices.ContainsFunc(c.tx.queue, func(q queued) bool { return q.spec.Is(writes) }) {
		return true
	}
	return s.pause.all || spec.Is(writes)
}

// awaitUnpause gives up the lock until the pause ends, and then returns true, or
// until the client goes.
func (c *Client) awaitUnpause() bool {
	s, over := c.Server, c.Server.pause.over
	c.paused = true
	comeBack := c.stepAside()
	defer comeBack()
	s.mu.Unlock()
	select {
	case <-over:
	case <-c.link.Gone:
	}
	s.mu.Lock()
	c.paused = false
	return !c.isGone()
}
