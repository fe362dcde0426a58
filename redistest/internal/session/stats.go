package session

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/footfall/footfall/redistest/internal/keyspace"
)

// Stats are the counts that INFO gives, and CONFIG RESETSTAT clears.
type Stats struct {
	Connections  int64
	Hits, Misses int64 // of the keys of read-only commands
	Commands     map[*Spec]*CommandStats
	Errors       map[string]int64 // by their first word
}

// CommandStats are the counts for one command.
type CommandStats struct {
	Calls    int64
	Rejected int64 // before it ran
	Failed   int64 // of the Calls
}

func (s *Stats) of(spec *Spec) *CommandStats {
	stats := s.Commands[spec]
	if stats == nil {
		if s.Commands == nil {
			s.Commands = map[*Spec]*CommandStats{}
		}
		stats = new(CommandStats)
		s.Commands[spec] = stats
	}
	return stats
}

// countServed counts a known command, even if its subcommand is not.
func (c *Client) countServed(name string) {
	if !c.direct && findSpec(c.Server.Table.specs, name) != nil {
		c.Server.Served.Add(1)
	}
}

// countError counts an error reply, given as it is on the wire.
func (s *Stats) countError(reply []byte) {
	code, _, ok := bytes.Cut(reply[1:], []byte(" "))
	if !ok {
		code = []byte("ERR")
	}
	if s.Errors == nil {
		s.Errors = map[string]int64{}
	}
	s.Errors[string(code)]++
}

// countLookups counts a hit or a miss for each key that a command read.
func (c *Client) countLookups(keys []string) {
	for _, key := range keys {
		if c.DB.Has(key) {
			c.Server.Stats.Hits++
			continue
		}
		c.Server.Stats.Misses++
		c.DB.Changed(key, keyspace.KeyMiss.Aside("keymiss"))
	}
}

// Watching reports whether c watches any key.
func (c *Client) Watching() bool { return len(c.tx.watched) > 0 }

// KeysAwaited returns how many keys are watched, blocked on, and tracked.
func (s *Server) KeysAwaited() (watched, blockedOn, tracked int) {
	return len(s.watchers), len(s.blocking.queues), len(s.tracking.readers)
}

// KeysAwaitedByGroups returns how many keys XREADGROUP is blocked on. It is the
// one command that stops waiting when its key is deleted.
func (s *Server) KeysAwaitedByGroups() int {
	keys := map[keyspace.Key]bool{}
	for _, c := range s.clients {
		if c.waiting != nil && c.waiting.spec.Name == "xreadgroup" {
			for key := range c.waiting.places {
				keys[key] = true
			}
		}
	}
	return len(keys)
}

// Age returns the seconds since c connected.
func (c *Client) Age() int64 { return max(c.Now()-c.connected, 0) / 1000 }

// Describe returns c's line of CLIENT LIST. The figures for Redis's own buffers
// and sockets are zero.
func (c *Client) Describe() string {
	queued, command := -1, "NULL"
	if c.tx.open {
		queued = len(c.tx.queue)
	}
	if c.last != nil {
		command = c.last.Name
	}
	return fmt.Sprintf("id=%d addr=%s laddr=%s fd=0 name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d ssub=%d multi=%d watch=%d "+
		"qbuf=0 qbuf-free=0 argv-mem=0 multi-mem=0 rbs=0 rbp=0 obl=0 oll=0 omem=0 omem-shared=0 omem-unshared=0 tot-mem=0 events=r "+
		"cmd=%s user=%s redir=%d resp=%d lib-name=%s lib-ver=%s io-thread=0 tot-net-in=0 tot-net-out=0 tot-cmds=%d "+
		"read-events=0 avg-pipeline-len-sum=0 avg-pipeline-len-cnt=0\n",
		c.ID, c.Addr, c.LocalAddr, c.Name, c.Age(), max(c.Now()-c.active, 0)/1000, c.flags(), c.DB.Index(),
		len(c.subscriptions[Channel]), len(c.subscriptions[Pattern]), len(c.subscriptions[ShardChannel]), queued, len(c.tx.watched),
		command, c.User, c.Redirect(), c.Protocol(), c.LibName, c.LibVersion, c.calls)
}

func (c *Client) flags() string {
	var letters strings.Builder
	add := func(letter byte, on bool) {
		if on {
			letters.WriteByte(letter)
		}
	}
	add('P', c.Subscribed())
	add('x', c.tx.open)
	add('b', c.Blocked() || c.paused)
	add('t', c.cache.On)
	add('B', c.cache.Broadcast)
	add('d', c.tx.spoiled)
	add('r', c.ReadOnly)
	add('e', c.NoEvict)
	add('T', c.NoTouch)
	add('N', letters.Len() == 0)
	return letters.String()
}
