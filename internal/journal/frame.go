package journal

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/footfall/footfall/internal/snapshot"
)

// A file is a preamble and then frames:
//
//	preamble │ pieces … pieces │ batch … │ baseEnd │ batch │ batch │ end │ zeros
//	         └────────── the base: a checkpoint ───┘
//
// The preamble is a header, a spare copy of it for salvage, and a closing mark.
// The header is a snapshot whose body is a random salt of 8 bytes. The mark holds
// the length that the file had when it was last closed, so that a file that was
// cut short later is not taken for one that a crash has torn. A frame is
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
	// Version is that of the files that this release writes.
	Version = 3

	headerSize   = 25
	markAt       = 2 * headerSize
	markSize     = 8 + 4
	preambleSize = markAt + markSize

	lengthAt  = 1
	syncedAt  = lengthAt + 8
	sumAt     = syncedAt + 8
	sealAt    = sumAt + 4
	frameHead = sealAt + 4
)

// The kinds of frame, and their payloads.
const (
	piecesFrame  = 'S' // pieces of saved values, each after its key
	baseEndFrame = 'C' // the base's last position, the salt of the file that it replaced, and the bytes freed
	batchFrame   = 'B' // the first position and the bytes freed, then each record's key and data
	quickFrame   = 'Q' // a batch whose writers did not wait for a sync
	endFrame     = 'E' // nothing; the next batch overwrites it

	freedAt   = 8 // in the payload of a batch
	batchHead = freedAt + 8
)

var (
	castagnoli = crc32.MakeTable(crc32.Castagnoli)
	le         = binary.LittleEndian
)

// A salt tells one file's frames from another's.
type salt uint64

func (c Config) format() snapshot.Format {
	return snapshot.Format{Name: c.Name, Magic: c.Magic, Version: Version}
}

func (c Config) preamble(s salt) []byte {
	header := c.format().Append(nil, func(b []byte) []byte { return le.AppendUint64(b, uint64(s)) })
	return append(append(header, header...), s.mark(0)...)
}

// mark returns the closing mark of a file that is whole up to length.
func (s salt) mark(length int64) []byte {
	b := le.AppendUint64(nil, uint64(length))
	return le.AppendUint32(b, crc32.Update(uint32(s), castagnoli, b))
}

// A head is the start of a frame that has been read.
type head struct {
	kind   byte
	length uint64
	synced uint64
	sum    uint32
}

func (h head) isBatch() bool { return h.kind == batchFrame || h.kind == quickFrame }

// putHead fills in the first frameHead bytes of b, whose rest is the payload.
func (s salt) putHead(b []byte, kind byte, offset, synced int64) {
	payload := b[frameHead:]
	b[0] = kind
	le.PutUint64(b[lengthAt:], uint64(len(payload)))
	le.PutUint64(b[syncedAt:], uint64(synced))
	le.PutUint32(b[sumAt:], crc32.Checksum(payload, castagnoli))
	le.PutUint32(b[sealAt:], s.seal(b, offset))
}

func (s salt) seal(b []byte, offset int64) uint32 {
	place := uint64(s) + uint64(offset)
	return crc32.Update(uint32(place), castagnoli, b[:sealAt]) ^ uint32(place>>32)
}

// parseHead returns the head that b starts with, if it is intact and was written
// at offset.
func (s salt) parseHead(b []byte, offset int64) (h head, intact bool) {
	if len(b) < frameHead {
		return head{}, false
	}
	switch b[0] {
	case piecesFrame, baseEndFrame, batchFrame, quickFrame, endFrame, partFrame, valueFrame:
		h = head{b[0], le.Uint64(b[lengthAt:]), le.Uint64(b[syncedAt:]), le.Uint32(b[sumAt:])}
		return h, le.Uint32(b[sealAt:]) == s.seal(b, offset)
	}
	return head{}, false
}

// A Record is one change to one value. Its bytes are lent.
type Record struct {
	Key, Data []byte
	Position  uint64
}

// AppendRecord appends a record to those of a [Write].
func AppendRecord(records, key, data []byte) []byte {
	return snapshot.AppendText(snapshot.AppendText(records, key), data)
}

// parseBatch appends the records of a batch's payload to dst.
func parseBatch(dst []Record, payload []byte) (records []Record, freed int64, err error) {
	r := snapshot.NewReader(payload)
	position := readUint64(r)
	freed = int64(readUint64(r))
	for ; r.Len() > 0; position++ {
		dst = append(dst, Record{Key: r.Bytes(), Data: r.Bytes(), Position: position})
	}
	return dst, freed, r.Finish()
}

func readUint64(r *snapshot.Reader) uint64 {
	var b [8]byte
	copy(b[:], r.Next(len(b)))
	return le.Uint64(b[:])
}
