package journal

import (
	"slices"

	"github.com/footfall/footfall/internal/snapshot"
)

// A file of version 2 has one header, no closing mark, and this base:
//
//	header │ part … part value │ part value │ baseEnd │ batch │ batch │ end │ zeros
//
// Each value is one snapshot, as of its own position. The batches start before
// any of those, so a reader skips the records that a value already holds.
const (
	partFrame  = 'P' // some of the bytes of a snapshot
	valueFrame = 'V' // the key and the position of the parts just before
)

func (l *loader) readBaseVersion2() error {
	l.savedAt = map[string]uint64{}
	var joined []byte
	for at := l.firstFrame(); ; {
		f, intact := l.frameAt(at)
		switch {
		case intact && f.kind == partFrame:
			joined = append(joined, f.payload...)
		case intact && f.kind == valueFrame:
			if err := l.readValueVersion2(f.payload, joined); err != nil {
				return err
			}
			joined = joined[:0]
		case intact && f.kind == baseEndFrame && len(joined) == 0:
			l.baseEnd = f.next
			return l.sink.EndBase()
		default:
			return l.damaged(at)
		}
		at = f.next
	}
}

func (l *loader) readValueVersion2(payload, saved []byte) error {
	r := snapshot.NewReader(payload)
	key, position := r.Bytes(), r.Uvarint()
	if _, seen := l.savedAt[string(key)]; seen {
		r.Failf("key %.100q is repeated", key)
	}
	if err := r.Finish(); err != nil {
		return err
	}
	l.savedAt[string(key)] = position
	l.position = max(l.position, position)
	return l.sink.Snapshot(key, saved)
}

// notYetSaved drops the records that the base of a version 2 file holds.
func (l *loader) notYetSaved(records []Record) []Record {
	if l.savedAt == nil {
		return records
	}
	return slices.DeleteFunc(records, func(r Record) bool { return r.Position <= l.savedAt[string(r.Key)] })
}
