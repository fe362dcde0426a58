package journal

import (
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/footfall/footfall/internal/snapshot"
)

// A file of version 1 is a header, the base, and records. The header is a
// snapshot whose body is the base's length in 8 bytes. A record is
//
//	length   4 bytes, of the payload, never 0
//	sum      4 bytes, CRC-32C of the payload
//	seal     4 bytes, CRC-32C of the record's offset in 8 bytes, length and sum
//	payload
//
// with numbers little-endian. The seal keeps a damaged length from passing for
// a torn record, and its offset keeps a payload from passing for a record.
const (
	prefixSize = 12
	maxPayload = 1 << 30
)

func seal(offset int64, lengthAndSum []byte) uint32 {
	var b [16]byte
	le.PutUint64(b[:], uint64(offset))
	copy(b[8:], lengthAndSum)
	return crc32.Checksum(b[:], castagnoli)
}

// sealedLength returns the length of the payload of the record at data[at:], if
// an intact prefix is there.
func sealedLength(data []byte, at int) (int, bool) {
	if len(data)-at < prefixSize {
		return 0, false
	}
	n := le.Uint32(data[at:])
	return int(n), n > 0 && n <= maxPayload && le.Uint32(data[at+8:]) == seal(int64(at), data[at:at+8])
}

// recordAt returns the payload of the record at data[at:], or nil if it is not
// intact. It is then torn unless something was written after it.
func recordAt(data []byte, at int) (payload []byte, torn bool) {
	n, ok := sealedLength(data, at)
	if !ok {
		for later := at + 1; later < len(data); later++ {
			if _, ok := sealedLength(data, later); ok {
				return nil, false
			}
		}
		return nil, true
	}
	rest := data[at+prefixSize:]
	if n > len(rest) {
		return nil, true
	}
	if le.Uint32(data[at+4:]) == crc32.Checksum(rest[:n], castagnoli) {
		return rest[:n], false
	}
	// After a power cut, a file can end in zeros that nobody wrote.
	return nil, !slices.ContainsFunc(rest[n:], func(b byte) bool { return b != 0 })
}

// readVersion1 reads the one value of a file of version 1, whose key is empty.
func (l *loader) readVersion1(c Config) error {
	data := l.bytesAt(0, math.MaxInt)
	if l.err != nil || c.ReplayVersion1 == nil {
		return l.damaged(0)
	}
	baseSize := uint64(l.salt)
	if baseSize > uint64(len(data)-headerSize) {
		return fmt.Errorf("%w: the snapshot is cut short", snapshot.ErrCorrupt)
	}
	at := headerSize + int(baseSize)
	base := data[headerSize:at]
	var records [][]byte
	for at < len(data) {
		payload, torn := recordAt(data, at)
		if torn {
			break
		}
		if payload == nil {
			return l.damaged(int64(at))
		}
		records = append(records, payload)
		at += prefixSize + len(payload)
	}
	l.dropped = int64(len(data) - at)

	saved, err := c.ReplayVersion1(base, records)
	if err != nil {
		return err
	}
	if err := l.sink.Snapshot(nil, saved); err != nil {
		return err
	}
	return l.sink.EndBase()
}
