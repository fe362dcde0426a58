// Package session is the fake's server: its clients, and all that happens to a
// command before and after its handler. It knows no command and no connection.
// A [Client] takes arguments, finds their [Spec] in a [Table], and writes replies.
//
// As in Redis, one thing happens at a time. Each is a step:
//
//	read the clock, and expire keys
//	run one command, or one of the test's calls     EXEC and scripts re-enter here
//	serve the blocked clients whose keys changed
//	send the pushes, then the reply
//
// What a handler may use is exported, and needs no lock. The methods that say
// that they are steps take the lock, and so are not for handlers.
package session

import (
	"math/rand/v2"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/redistest/internal/keyspace"
)

// A Server is the state of one fake Redis.
type Server struct {
	Space    *keyspace.Space
	Table    *Table
	Settings Settings
	Rand     *rand.Rand // seeded, so that a test repeats
	Polygons bool       // GEOSEARCH takes BYPOLYGON
	Cluster  bool       // it is the one node of a cluster
	Master   string     // the address of its master, if it is a replica
	Stats    Stats
	Changes  int64 // to keys, ever
	Started  time.Time

	// LooseCluster has a standalone server answer as a cluster's one node too.
	LooseCluster bool
	// Served counts the known commands that clients and their scripts have sent.
	Served atomic.Int64
	// CatchUp, if not nil, waits until the commands that are on their way have run,
	// but for no longer than patience.
	CatchUp func(patience time.Duration)

	hook atomic.Pointer[Hook]

	mu     sync.Mutex
	clock  clock
	ttls   *ttlClock // nil: TTLs follow the clock
	closed bool

	clients map[int64]*Client
	lastID  int64
	current *Client   // whose command is running, if anyone's
	pushed  []*Client // those with pushes to send

	watchers    map[keyspace.Key]clientSet
	tracking    tracking
	subscribers [numTopics]map[string]clientSet
	blocking    blocking
	script      *script // the one that is running, if any
	pause       *pause  // the one in force, if any

	expiryTimer *time.Timer
	timerDue    int64 // when expiryTimer is set for, or never

	passwords map[string]string // by user
	faults    []*fault
	state     map[reflect.Type]any // see State
}

type clientSet map[*Client]bool

// NewServer returns an empty server that runs the commands of t.
func NewServer(t *Table) *Server {
	s := &Server{
		Table:     t,
		Started:   time.Now(),
		Settings:  defaultSettings,
		Rand:      rand.New(rand.NewPCG(1, 1)),
		clients:   map[int64]*Client{},
		watchers:  map[keyspace.Key]clientSet{},
		timerDue:  keyspace.Never,
		passwords: map[string]string{},
	}
	s.Space = keyspace.New(s)
	return s
}

// State returns the server's one T, which starts as zero. It is where a family
// of commands keeps what is not in a key, such as scripts.
func State[T any](s *Server) *T {
	t := reflect.TypeFor[T]()
	state, ok := s.state[t].(*T)
	if !ok {
		if s.state == nil {
			s.state = map[reflect.Type]any{}
		}
		state = new(T)
		s.state[t] = state
	}
	return state
}

// Step runs change as one step, after the commands that clients have sent. A
// script that keeps it waiting past busy-reply-threshold is stopped, so that the
// test does not hang.
//
// While a hook holds up a script, change becomes part of the script's step.
func (s *Server) Step(change func()) {
	s.catchUp()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.script != nil && s.script.inHook {
		change()
		return
	}
	s.outwaitScript()
	s.step(change)
}

// catchUp lets the commands that clients have sent go first, unless they are held up.
func (s *Server) catchUp() {
	if s.CatchUp == nil || calledByHook() {
		return // a hook must not wait for its own command
	}
	patience := 250 * time.Millisecond
	s.mu.Lock()
	if s.script != nil && s.script.inHook {
		patience = hookPatience // the hook may be waiting for the test
	}
	s.mu.Unlock()
	s.CatchUp(patience)
}

// OutwaitScript returns once no script is running. It stops one as Step does.
func (s *Server) OutwaitScript() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outwaitScript()
}

func (s *Server) outwaitScript() {
	for !s.awaitScript(s.testPatience()) {
		s.stopScript(ErrKilled)
	}
}

// stepWhenFree is Step for the server's own business, which stops no script.
func (s *Server) stepWhenFree(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.script != nil {
		s.waitFor(s.script, nil)
	}
	s.step(change)
}

// step needs the lock, and no script to be running.
func (s *Server) step(change func()) {
	s.tick()
	s.sendPushes()
	change()
	s.wakeBlocked()
	s.sendPushes()
	s.setExpiryTimer()
}

// Close stops any script, and the server's timers. It is a step. The clients
// must be closed too.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for s.script != nil {
		s.stopScript(ErrClosed)
	}
	s.stopExpiryTimer()
	s.Unpause()
}

// KeyChanged implements [keyspace.Observer].
func (s *Server) KeyChanged(key keyspace.Key, event keyspace.Event) {
	if event.Unwatched {
		s.Changes += int64(event.Changes)
	} else {
		s.spoilWatchers(key)
		s.invalidate(key.Name)
		if event.Class != keyspace.Expired {
			s.Changes += int64(max(event.Changes, 1))
		}
	}
	s.notify(key, event)
	if event.Wakes {
		s.blocking.signal(key)
	}
}

// KeysReplaced implements [keyspace.Observer].
func (s *Server) KeysReplaced(db *keyspace.DB, affected func(name string) bool) {
	for key := range s.watchers {
		if key.DB == db && affected(key.Name) {
			s.spoilWatchers(key)
		}
	}
	for _, key := range s.blocking.keysIn(db) {
		if affected(key.Name) {
			s.blocking.signal(key)
		}
	}
}
