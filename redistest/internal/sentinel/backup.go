package sentinel

import (
	"io"
	"strconv"

	"github.com/footfall/footfall/redistest/internal/keyspace"
	"github.com/footfall/footfall/redistest/internal/session"
)

// A backup is the commands that make a server's keys and functions those of another.
type backup [][]string

func save(s *session.Server) (b backup) {
	c := s.Direct(io.Discard)
	s.Step(func() {
		b = backup{{"FUNCTION", "RESTORE", c.Ask("FUNCTION", "DUMP").Text, "FLUSH"}, {"FLUSHALL"}}
		for i := range keyspace.Databases {
			c.DB = s.Space.DB(i)
			if c.DB.Len() > 0 {
				b = append(b, []string{"SELECT", strconv.Itoa(i)})
			}
			for key := range c.DB.Keys() {
				var ttl int64 // to RESTORE, zero is none
				if expires := c.DB.Expiry(key); expires != keyspace.NoExpiry {
					ttl = max(expires-c.TTLNow(), 1)
				}
				b = append(b, []string{"RESTORE", key, strconv.FormatInt(ttl, 10), c.Ask("DUMP", key).Text})
			}
		}
	})
	return b
}

func (b backup) load(s *session.Server) (err error) {
	c := s.Direct(io.Discard)
	s.Step(func() {
		for _, command := range b {
			if reply := c.Ask(command...); reply.Kind == '-' {
				err = session.Error(reply.Text)
				return
			}
		}
	})
	return err
}
