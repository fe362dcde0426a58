package spatial

// A Watcher looks in on a long search, count or clustering.
type Watcher interface {
	// Continue is told about how many members have been looked at so far. It may
	// overwrite each set with a clone of it. If it returns false, the call ends early
	// and its result means nothing.
	Continue(work int) bool
}

// watchEvery is the work between two calls of a Watcher: some tens of microseconds.
const watchEvery = 2048

// The work of steps that look at no member, in members that would take about as long.
const (
	blockWork  = 3
	squareWork = 16
)

// Watch has w look in on the calls of s, until s is released.
func (s *Searcher) Watch(w Watcher) { s.watcher = w }

// A meter counts the work of one call.
type meter struct {
	work    int // seeks made and members looked at, which tests keep within bounds
	watched int // the work when the watcher last looked in
	halted  bool
}

// interrupted reports whether the watcher has ended the call. Every loop that can
// run long asks it.
func (s *Searcher) interrupted() bool {
	if s.work-s.watched >= watchEvery {
		s.askWatcher()
	}
	return s.halted
}

func (s *Searcher) askWatcher() {
	s.watched = s.work
	s.halted = s.halted || s.watcher != nil && !s.watcher.Continue(s.work)
}
