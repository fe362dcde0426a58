package streaks

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/footfall/footfall/internal/buckets"
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/snapshot"
)

// Each page is saved as one piece, and each piece is loaded as one page, so a load moves no
// user. docs/formats.md has the layout.

func (t *table) Freeze() engine.Frozen {
	v := t.view()
	return func(emit func([]byte) error) error {
		defer v.close()
		var piece []byte
		for p := range v.pages {
			piece = p.appendPiece(piece[:0])
			if err := emit(piece); err != nil {
				return err
			}
		}
		return nil
	}
}

func (p *page) appendPiece(b []byte) []byte {
	b = binary.AppendUvarint(b, uint64(len(p.labels)))
	for i := range p.labels {
		l := &p.labels[i]
		b = binary.AppendUvarint(b, uint64(l.year))
		b = binary.AppendUvarint(b, uint64(l.fixed))
		for month := range l.fixed.all {
			b = buckets.AppendExpiry(b, l.expires[month])
		}
	}
	for e := range p.all {
		b = snapshot.AppendText(b, e.name())
		b = binary.AppendUvarint(b, uint64(e.len()))
		for i := range e.len() {
			b = appendYear(b, e.year(i))
		}
	}
	return b
}

// savedYearHead is a saved year's key and its set of months, in two bytes each.
const savedYearHead = 4

func appendYear(b []byte, y *year) []byte {
	b = binary.AppendUvarint(b, uint64(y.label()))
	inUse := y.inUse()
	b = littleEndian.AppendUint16(b, uint16(y.key()))
	b = littleEndian.AppendUint16(b, uint16(inUse))
	for month := range inUse.all {
		b = binary.BigEndian.AppendUint32(b, uint32(y.days(month)))
	}
	return b
}

func (t *table) Load(piece []byte) error {
	scratch := scratches.Get().(*[]byte)
	defer scratches.Put(scratch)
	pr := pieceReader{Reader: snapshot.NewReader(piece), page: &page{entries: (*scratch)[:0], earliest: engine.Never}}
	pr.readLabels()
	for pr.OK() && pr.Len() > 0 {
		pr.readUser()
	}
	p := pr.page
	*scratch, p.entries = p.entries, slices.Clone(p.entries)
	if err := pr.Finish(); err != nil {
		return err
	}
	if p.users == 0 || !p.index() {
		return fmt.Errorf("%w: a piece has no user, or has one twice", snapshot.ErrCorrupt)
	}

	low, high := p.span()
	l := t.ensureLane(low)
	if t.laneOf(high) != l || len(l.pages) > 0 && low <= l.loadedTo {
		return fmt.Errorf("%w: a piece has users who belong in another", snapshot.ErrCorrupt)
	}
	if len(l.pages) > 0 {
		l.lows = append(l.lows, low)
	}
	l.pages, l.loadedTo = append(l.pages, p), high
	t.noteExpiry(l, p, p.earliest)
	t.count(pr.tally)
	return nil
}

// A pieceReader fills a page, all but its slots.
type pieceReader struct {
	*snapshot.Reader
	page  *page
	tally tally
}

func (r *pieceReader) readLabels() {
	const minLabelSize = 3
	p := r.page
	p.labels = make([]label, r.Count(minLabelSize))
	for i := range p.labels {
		yearNumber, fixed := r.Uvarint(), r.Uvarint()
		if yearNumber > maxYear || fixed == 0 || fixed > uint64(allMonths) {
			r.Failf("a label has year %d and months %#x", yearNumber, fixed)
			return
		}
		p.labels[i].year = uint16(yearNumber)
		for month := range monthSet(fixed).all {
			expires := buckets.ReadExpiry(r.Reader)
			p.labels[i].fix(month, expires)
			p.earliest = min(p.earliest, expires)
		}
	}
}

func (r *pieceReader) readUser() {
	p := r.page
	name, years := r.Bytes(), r.Count(savedYearHead+daysSize)
	if years == 0 {
		r.Failf("a user has no year")
	}
	entries := appendEntryHead(p.entries, years, len(name))
	after := keyOf(maxYear+1, false)
	for i := 0; i < years && r.OK(); i++ {
		entries = append(entries, noDays[:]...)
		y := (*year)(entries[len(entries)-yearSize:])
		r.readYear(y)
		if y.key() >= after || y.key().year() < 1 {
			r.Failf("year %d is out of range or out of order", y.key().year())
		}
		after = y.key()
	}
	entries = append(entries, name...)
	p.entries = entries
	p.users++
	r.tally.bytes += int64(len(name) + savedUserSize + years*savedYearSize)
}

func (r *pieceReader) readYear(y *year) {
	number, head := r.Uvarint(), r.Next(savedYearHead)
	if len(head) < savedYearHead {
		return
	}
	key, inUse := yearKey(littleEndian.Uint16(head)), monthSet(littleEndian.Uint16(head[2:]))
	months := r.Next(inUse.count() * daysSize)
	if len(months) == 0 || inUse&^r.monthsOf(number) != 0 {
		r.Failf("a year has label %d and months %#x", number, inUse)
		return
	}
	y.setKey(key)
	y.setLabel(uint32(number))
	for month := range inUse.all {
		days := Days(binary.BigEndian.Uint32(months))
		if days == 0 {
			r.Failf("a month has no day")
		}
		y.setDays(month, days)
		months = months[daysSize:]
	}
	r.tally.addMonths(key, inUse.count())
}

// monthsOf returns the months that a year with some label may use.
func (r *pieceReader) monthsOf(labelNumber uint64) monthSet {
	switch {
	case labelNumber == noLabel:
		return allMonths
	case labelNumber > uint64(len(r.page.labels)):
		return 0
	}
	return r.page.labels[labelNumber-1].fixed
}
