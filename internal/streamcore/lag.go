package streamcore

// Redis works out a group's lag from counters, not by counting entries, and
// gives up where deletions leave the counters in doubt. These rules are its.

// position returns how many entries had been added up to and including id, or
// Unknown.
func (s *Stream) position(id ID) int64 {
	first := s.FirstID()
	switch {
	case s.added == 0:
		return 0
	case s.length == 0 && !s.last.Less(id):
		return s.added
	case id != ID{} && id.Less(s.maxDeleted):
		return Unknown
	case id == s.last:
		return s.added
	case s.last.Less(id) || !s.maxDeleted.Less(first):
		return Unknown
	case id.Less(first):
		return s.added - int64(s.length)
	case id == first:
		return s.added - int64(s.length) + 1
	}
	return Unknown
}

// counting reports whether entriesRead is known, and no deletion lies ahead.
func (g *Group) counting() bool {
	deleted := g.stream.maxDeleted
	return g.entriesRead != Unknown && (deleted == ID{} || deleted.Less(g.last))
}

// reach moves the group on to the entry id.
func (g *Group) reach(id ID) {
	if g.counting() && !g.last.Less(g.stream.FirstID()) {
		g.entriesRead = increment(g.entriesRead)
	} else {
		g.entriesRead = g.stream.position(id)
	}
	g.last = id
}

// Lag is XINFO's lag, which is nil unless known. A wrong ENTRIESREAD can make
// it negative.
func (g *Group) Lag() (lag int64, known bool) {
	s := g.stream
	first := s.FirstID()
	switch {
	case s.length == 0:
		return 0, true
	case g.last.Less(first) && s.maxDeleted.Less(first):
		return int64(s.length), true
	case g.counting():
		return s.added - g.entriesRead, true
	}
	if read := s.position(g.last); read != Unknown {
		return s.added - read, true
	}
	return 0, false
}
