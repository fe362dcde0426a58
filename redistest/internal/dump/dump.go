// Package dump reads and writes the payloads of DUMP and RESTORE:
//
//	| type | value, as in an RDB file | version, 2 bytes | CRC-64, 8 bytes |
//
// It reads what Redis 3.2 to 8.8 write for strings, lists, sets, sorted sets,
// hashes and streams. It writes the plainest form of each, uncompressed, which
// Redis loads just as well. Reading takes time and memory in proportion to the
// payload, whatever lengths it claims.
package dump

import (
	"encoding/binary"
	"errors"
	"hash/crc64"
	"sync"
)

// The errors of decoding.
var (
	ErrFooter = errors.New("dump: wrong version or checksum")
	ErrFormat = errors.New("dump: bad data format")
)

const (
	version      = 14
	checksumSize = 8
	footerSize   = 2 + checksumSize
)

// The first byte of a payload.
const (
	typeString            = 0
	typeList              = 1
	typeSet               = 2
	typeHash              = 4
	typeSortedSet         = 5
	typeListZiplist       = 10
	typeSetIntset         = 11
	typeSortedSetZiplist  = 12
	typeHashZiplist       = 13
	typeListZiplists      = 14
	typeStream            = 15
	typeHashListpack      = 16
	typeSortedSetListpack = 17
	typeListListpacks     = 18
	typeStreamCounted     = 19 // adds the counters behind a group's lag
	typeSetListpack       = 20
	typeStreamActive      = 21 // adds when each consumer was last active
	typeHashExpiring      = 24
	typeHashListpackTTL   = 25
	typeStreamIdempotent  = 26 // adds the IDs that producers have used
	typeStreamReleased    = 27 // adds the pending entries that have no owner
	typeLibrary           = 245
)

// A Value is a String, List, Set, SortedSet, Hash or Stream.
type Value interface {
	encode(e *encoder)
}

// A String is a string value.
type String string

// A List has at least one item.
type List []string

// A Set has at least one member, and no two alike.
type Set []string

// A SortedSet has at least one member, and no two of one name.
type SortedSet []Member

// A Hash has at least one field, and no two of one name.
type Hash []Field

// A Member belongs to a sorted set.
type Member struct {
	Name  string
	Score float64
}

// A Field belongs to a hash.
type Field struct {
	Name, Value string
	Expires     int64 // in Unix milliseconds, or 0 for never
}

// Encode returns the payload for v.
func Encode(v Value) []byte {
	var e encoder
	v.encode(&e)
	return e.seal()
}

// Decode returns the value in a payload. Its strings may share the payload's memory.
func Decode(payload string) (Value, error) {
	d, err := open(payload)
	if err != nil {
		return nil, err
	}
	v := d.value()
	if d.failed {
		return nil, ErrFormat
	}
	return v, nil
}

// EncodeLibraries returns the payload of FUNCTION DUMP, given each library's code.
func EncodeLibraries(codes []string) []byte {
	var e encoder
	for _, code := range codes {
		e.byte(typeLibrary)
		e.text(code)
	}
	return e.seal()
}

// DecodeLibraries is the inverse of EncodeLibraries.
func DecodeLibraries(payload string) ([]string, error) {
	d, err := open(payload)
	if err != nil {
		return nil, err
	}
	var codes []string
	for d.rest != "" {
		d.require(d.byte() == typeLibrary)
		codes = append(codes, d.text())
	}
	if d.failed {
		return nil, ErrFormat
	}
	return codes, nil
}

// jones is the table for Jones's polynomial, in reversed form.
var jones = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(0x95ac9329ac4bc9b5) })

// checksum undoes the inversions that Go makes before and after, and Redis does not.
func checksum(b []byte) uint64 { return ^crc64.Update(^uint64(0), jones(), b) }

func (e *encoder) seal() []byte {
	payload := binary.LittleEndian.AppendUint16(e.out, version)
	return binary.LittleEndian.AppendUint64(payload, checksum(payload))
}

func open(payload string) (*decoder, error) {
	if len(payload) < footerSize {
		return nil, ErrFooter
	}
	body := payload[:len(payload)-footerSize]
	footer := decoder{rest: payload[len(body):]}
	if footer.little(2) > version {
		return nil, ErrFooter
	}
	if footer.little(checksumSize) != checksum([]byte(payload[:len(payload)-checksumSize])) {
		return nil, ErrFooter
	}
	return &decoder{rest: body}, nil
}
