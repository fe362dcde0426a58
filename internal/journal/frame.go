package journal

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/footfall/footfall/internal/snapshot"
)

// A file of version 2 is a header and then frames:
//
//	header │ part … part value │ part value │ baseEnd │ batch │ batch │ end │ zeros
//	       └───────── the base: a checkpoint ─────────┘
//
// The header is a snapshot whose body is a random salt of 8 bytes. A frame is
//
//	kind     1 byte
//	length   8 bytes, of the payload
//	synced   8 bytes: if this frame is there, the file is whole up to that offset
//	sum      4 bytes, CRC-32C of the payload
//	seal     4 bytes, CRC-32C of those four, mixed with the salt and the offset
//	payload
//
// with numbers little-endian. A power cut can lose any page that was not synced,
// so a bad frame is damage only if a later one says that it had been synced. The
// seal lets a reader find those later frames, and keeps a payload, or a block of
// some older file, from passing for one.
const (
	version    = 2
	headerSize = 25

	lengthAt  = 1
	syncedAt  = lengthAt + 8
	sumAt     = syncedAt + 8
	sealAt    = sumAt + 4
	frameHead = sealAt + 4
)

// The kinds of frame, and their payloads.
const (
	partFrame    = 'P' // some of the bytes of a saved value
	valueFrame   = 'V' // the key and the position of the parts just before
	baseEndFrame = 'C' // nothing
	batchFrame   = 'B' // the first position and the bytes freed, then each record's key and data
	endFrame     = 'E' // nothing; the next batch overwrites it

	freedAt   = 8 // in the payload of a batch
	batchHead = freedAt + 8
)

// MaxRecord is the longest record, with its key.
const MaxRecord = 1 << 30

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	le         = binary.LittleEndian
)

// A salt tells one file's frames from another's.
type salt uint64

func (c Config) format() snapshot.Format {
	return snapshot.Format{Name: c.Name, Magic: c.Magic, Version: version}
}

func (c Config) header(s salt) []byte {
	return c.format().Append(nil, func(b []byte) []byte { return le.AppendUint64(b, uint64(s)) })
}

// A frame is one that has been read.
type frame struct {
	kind    byte
	payload []byte
}

// putHead fills in the first frameHead bytes of b, whose rest is the payload.
func (s salt) putHead(b []byte, kind byte, offset, synced int64) {
	payload := b[frameHead:]
	b[0] = kind
	le.PutUint64(b[lengthAt:], uint64(len(payload)))
	le.PutUint64(b[syncedAt:], uint64(synced))
	le.PutUint32(b[sumAt:], crc32.Checksum(payload, castagnoli))
	le.PutUint32(b[sealAt:], s.seal(b, offset))
}

func (s salt) seal(head []byte, offset int64) uint32 {
	place := uint64(s) + uint64(offset)
	return crc32.Update(uint32(place), castagnoli, head[:sealAt]) ^ uint32(place>>32)
}

// hasHead reports whether an intact head of a frame is at data[at:].
func (s salt) hasHead(data []byte, at int) bool {
	if len(data)-at < frameHead {
		return false
	}
	switch head := data[at:]; head[0] {
	case partFrame, valueFrame, baseEndFrame, batchFrame, endFrame:
		return le.Uint32(head[sealAt:]) == s.seal(head, int64(at))
	}
	return false
}

// frameAt returns the frame at data[at:], if it is intact.
func (s salt) frameAt(data []byte, at int) (frame, bool) {
	if !s.hasHead(data, at) {
		return frame{}, false
	}
	head, rest := data[at:], data[at+frameHead:]
	length := le.Uint64(head[lengthAt:])
	if length > uint64(len(rest)) {
		return frame{}, false
	}
	f := frame{kind: head[0], payload: rest[:length]}
	return f, le.Uint32(head[sumAt:]) == crc32.Checksum(f.payload, castagnoli)
}

// wasSynced reports whether any later frame says that data[at] had been synced.
func (s salt) wasSynced(data []byte, at int) bool {
	for later := at + 1; later < len(data); later++ {
		if s.hasHead(data, later) && le.Uint64(data[later+syncedAt:]) > uint64(at) {
			return true
		}
	}
	return false
}

func appendValueEnd(b []byte, key string, position uint64) []byte {
	return binary.AppendUvarint(snapshot.AppendText(b, key), position)
}
