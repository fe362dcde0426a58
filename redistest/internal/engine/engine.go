// Package engine runs Redis's commands for package redistest. It knows nothing
// of connections: a Client takes arguments, and writes replies.
//
// As in Redis, one command runs at a time. The algorithms belong to the
// library's other packages; what is here is Redis's grammar, its replies, and
// the order in which it finds faults.
//
// Each cmd_ file is one family of commands. To add a family, add a file that
// calls register, with a type that implements value if it needs one.
package engine

import (
	"sync"
	"time"

	"github.com/footfall/footfall/internal/hllcore"
)

const numDatabases = 16

// An Engine is the state of one server. It is safe for concurrent use.
type Engine struct {
	mu    sync.Mutex
	dbs   [numDatabases]db
	clock clock
	now   int64 // Unix milliseconds; it stands still during a command

	clients map[int64]*Client
	lastID  int64
	current *Client // whose command is running, if anyone's

	tracking  tracking
	blocked   []*blockedCall // oldest first
	signalled []dbKey        // the keys that blocked calls must look at again

	expiryTimer *time.Timer
	timerDue    int64 // when expiryTimer is set for, or never
	closed      bool

	faults    []*fault
	polygons  bool
	sparseMax int64 // hll-sparse-max-bytes
}

// New returns an empty Engine.
func New() *Engine {
	e := &Engine{clients: map[int64]*Client{}, timerDue: never, sparseMax: hllcore.SparseMax}
	for i := range e.dbs {
		e.dbs[i] = db{engine: e, index: i, keys: map[string]*entry{}, watchers: map[string]clientSet{}}
	}
	return e
}

// step runs change as one atomic step of the server.
func (e *Engine) step(change func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.tick()
	e.sendInvalidations(nil)
	change()
	e.wakeBlocked()
	e.sendInvalidations(nil)
	e.setExpiryTimer()
}

// Close stops the engine's timer. Its clients must be closed too.
func (e *Engine) Close() { e.step(func() { e.closed = true }) }

// EnablePolygons makes GEOSEARCH take Valkey's BYPOLYGON.
func (e *Engine) EnablePolygons() { e.step(func() { e.polygons = true }) }
