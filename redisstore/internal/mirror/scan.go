package mirror

import "slices"

// A scan reads a range of scores in order, a page at a time. Whatever is
// written meanwhile, it yields each unchanged member exactly once.
//
// Redis can resume at a score, but among equal scores only at an offset, which
// other writers shift. So each page starts with the last entry already read. If
// it starts later, some may have been missed, and the scan steps back.
type scan struct {
	min, max string // as ZRANGEBYSCORE takes them
	last     *entry // nil: nothing read yet
	offset   int64  // where last is thought to be, among the entries with its score
	done     bool
}

// next asks for the next page.
func (s *scan) next(key, size int) request {
	r := request{key: key, from: s.min, to: s.max, offset: s.offset, size: size}
	if s.last != nil {
		r.from = formatScore(s.last.score)
	}
	return r
}

// advance takes the page that next asked for, and returns its new entries.
func (s *scan) advance(p page, size int) []entry {
	overshot := s.offset > 0 && (p.count == 0 || p.first.compare(*s.last) > 0)
	if overshot {
		s.stepBack(size)
		return nil
	}
	s.done = p.count < size
	if p.count == 0 {
		return nil
	}
	old := s.last
	if old != nil && old.score == p.last.score {
		s.offset += int64(p.count - 1)
	} else {
		s.offset = int64(p.ties - 1)
	}
	if old == nil || p.last.compare(*old) > 0 {
		s.last = &p.last
	}
	return slices.DeleteFunc(p.kept, func(e entry) bool { return old != nil && e.compare(*old) <= 0 })
}

// stepBack lowers the offset by half a page, so that the next page still gains
// ground. Deep in a crowd it takes a share of the offset instead, so that a
// large removal costs few steps.
func (s *scan) stepBack(pageSize int) {
	const shares = 8
	halfPage, share := int64(pageSize/2), s.offset/shares+1
	s.offset = max(s.offset-max(halfPage, share), 0)
}
