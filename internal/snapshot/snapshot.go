// Package snapshot frames a saved value with its kind, version and checksum.
//
//	magic    4 bytes, naming the kind of value
//	version  1 byte, from 1
//	length   8 bytes, little-endian, of the body
//	body
//	checksum 4 bytes, little-endian CRC-32C of all that precedes it
//
// The frame is the same in every version, so a reader can tell a snapshot that
// is too new from one that is damaged.
package snapshot

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
)

// The packages that save values export these under the same names.
var (
	ErrCorrupt = errors.New("corrupt data")
	ErrVersion = errors.New("saved in a newer format version")
)

const (
	versionAt   = 4
	lengthAt    = versionAt + 1
	headerSize  = lengthAt + 8
	trailerSize = 4
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Format is one kind of snapshot.
type Format struct {
	Name    string // for errors, such as "geo.Index"
	Magic   string // four bytes
	Version byte   // the version written, and the newest one read
}

// Append appends a snapshot to dst. The body is whatever appendBody appends.
func (f Format) Append(dst []byte, appendBody func([]byte) []byte) []byte {
	start := len(dst)
	dst = f.appendHeader(dst, 0)
	dst = appendBody(dst)

	frame := dst[start:]
	binary.LittleEndian.PutUint64(frame[lengthAt:], uint64(len(frame)-headerSize))
	return binary.LittleEndian.AppendUint32(dst, crc32.Checksum(frame, castagnoli))
}

func (f Format) appendHeader(dst []byte, bodyLength uint64) []byte {
	dst = append(dst, f.Magic...)
	dst = append(dst, f.Version)
	return binary.LittleEndian.AppendUint64(dst, bodyLength)
}

// Decode checks the frame of data and hands its body to readBody. It fails if
// readBody fails the Reader or leaves any of the body unread.
func (f Format) Decode(data []byte, readBody func(*Reader)) error {
	body, err := f.open(data)
	if err == nil {
		r := &Reader{rest: body, version: data[versionAt]}
		readBody(r)
		err = r.Finish()
	}
	if err != nil {
		return fmt.Errorf("loading %s: %w", f.Name, err)
	}
	return nil
}

func (f Format) open(data []byte) (body []byte, err error) {
	if len(data) < headerSize+trailerSize {
		return nil, fmt.Errorf("%w: %d bytes are too few for a snapshot", ErrCorrupt, len(data))
	}
	if magic := string(data[:versionAt]); magic != f.Magic {
		return nil, fmt.Errorf("%w: starts with %q, not %q", ErrCorrupt, magic, f.Magic)
	}
	frame, sum := data[:len(data)-trailerSize], data[len(data)-trailerSize:]
	body = frame[headerSize:]
	if want := binary.LittleEndian.Uint64(frame[lengthAt:]); want != uint64(len(body)) {
		return nil, fmt.Errorf("%w: the body has %d bytes, not the %d declared", ErrCorrupt, len(body), want)
	}
	if binary.LittleEndian.Uint32(sum) != crc32.Checksum(frame, castagnoli) {
		return nil, fmt.Errorf("%w: wrong checksum", ErrCorrupt)
	}
	switch version := frame[versionAt]; {
	case version == 0:
		return nil, fmt.Errorf("%w: format version 0", ErrCorrupt)
	case version > f.Version:
		return nil, fmt.Errorf("%w: %d, and this release reads up to %d", ErrVersion, version, f.Version)
	}
	return body, nil
}

// AppendText appends s after its length as a uvarint, for [Reader.Text] or
// [Reader.Bytes] to read.
func AppendText[T string | []byte](dst []byte, s T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
}

// VersionOf returns the version that data claims to have, or 0 if it is too short.
func VersionOf(data []byte) byte {
	if len(data) <= versionAt {
		return 0
	}
	return data[versionAt]
}
