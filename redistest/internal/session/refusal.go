package session

import "github.com/footfall/footfall/redistest/internal/redisinfo"

// The refusals of a server that is full, and of a replica.
const (
	errOOM      Error = "OOM command not allowed when used memory > 'maxmemory'."
	errReadOnly Error = "READONLY You can't write against a read only replica."
)

// usedMemory is what maxmemory is compared with: about what an empty Redis uses.
const usedMemory = 1_000_000

func (s *Server) isFull() bool {
	return 0 < s.Settings.MaxMemory && s.Settings.MaxMemory < usedMemory && s.Master == ""
}

func (s *Server) isReadOnly() bool { return s.Master != "" && !s.Settings.WritableReplica }

// An Effect is what a command may do to the data.
type Effect struct {
	Writes bool
	Grows  bool // it may need more memory
}

func (s *Server) effectOf(spec *Spec, args []string) Effect {
	switch {
	case spec == stubbed:
		return Effect{}
	case spec.Declared != nil:
		return spec.Declared(s, args)
	}
	return Effect{Writes: spec.Is(Write), Grows: redisinfo.HasFlag(spec.Name, "denyoom")}
}

// refusal returns the error of a full server or a replica for a client's command.
func (c *Client) refusal(spec *Spec, args []string) error {
	s := c.Server
	if !s.isFull() && !s.isReadOnly() {
		return nil
	}
	effect := s.effectOf(spec, args)
	if spec.Name == "exec" {
		for _, q := range c.tx.queue {
			part := s.effectOf(q.spec, q.args)
			effect = Effect{Writes: effect.Writes || part.Writes, Grows: effect.Grows || part.Grows}
		}
	}
	switch {
	case effect.Grows && s.isFull():
		return errOOM
	case effect.Writes && s.isReadOnly():
		return errReadOnly
	}
	return nil
}

// refusalInScript is refusal for a command of the running script, and includes
// faults. A script that has written goes on, so as not to be left half done.
func (c *Client) refusalInScript(spec *Spec) error {
	s := c.Server
	switch {
	case c.direct:
		return nil
	case spec.Is(Write) && s.isReadOnly():
		return errReadOnly
	case c.foundFull && !s.script.declared && !s.script.wrote && redisinfo.HasFlag(spec.Name, "denyoom"):
		return errOOM
	}
	return s.faultFor(spec)
}

// SetMaster makes s a replica of the server at addr or, given "", a master. No
// data move. As on Redis, a master that steps down drops its blocked clients.
func (s *Server) SetMaster(addr string) {
	stepsDown := s.Master == "" && addr != ""
	s.Master = addr
	for _, c := range s.clients {
		if stepsDown && c.Blocked() {
			c.Unblock(Error("UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)"))
			c.Kill()
		}
	}
}
