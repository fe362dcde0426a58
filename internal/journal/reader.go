package journal

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/footfall/footfall/internal/snapshot"
)

// A Source is a file to read.
type Source interface {
	io.ReaderAt
	Size() (int64, error)
}

// Bytes returns a Source of data.
func Bytes(data []byte) Source { return bytesSource{bytes.NewReader(data)} }

type bytesSource struct{ *bytes.Reader }

func (s bytesSource) Size() (int64, error) { return s.Reader.Size(), nil }

// A reader reads frames through a window that it reuses, so that loading a file
// takes little more memory than its values. After an error of the source, every
// frame looks absent, and err says why.
type reader struct {
	source Source
	size   int64
	err    error

	version byte
	salt    salt

	window   []byte
	windowAt int64
	ahead    int // how much the next read takes at least
}

// A reader starts with small reads, as a follower mostly finds nothing new.
const (
	leastAhead = 4 << 10
	mostAhead  = 256 << 10
)

// refresh forgets what was read, since a writer may have changed the file.
func (r *reader) refresh() {
	r.size, r.err = r.source.Size()
	r.window, r.ahead = r.window[:0], leastAhead
	if cap(r.window) > mostAhead {
		r.window = nil
	}
}

// bytesAt lends n bytes until the next call. It gives fewer if the file ends.
func (r *reader) bytesAt(at int64, n int) []byte {
	n = int(min(int64(n), r.size-at))
	if n <= 0 || r.err != nil {
		return nil
	}
	if at < r.windowAt || at+int64(n) > r.windowAt+int64(len(r.window)) {
		r.fill(at, int(min(int64(max(n, r.ahead)), r.size-at)))
	}
	rest := r.window[at-r.windowAt:]
	return rest[:min(n, len(rest))]
}

func (r *reader) fill(at int64, n int) {
	if cap(r.window) < n {
		r.window = make([]byte, n)
	}
	got, err := r.source.ReadAt(r.window[:n], at)
	if !errors.Is(err, io.EOF) {
		r.err = err
	}
	r.window, r.windowAt = r.window[:got], at
	r.ahead = min(2*r.ahead, mostAhead)
}

// readHeader reads the header at an offset. Its body is the salt, except in
// version 1.
func (r *reader) readHeader(c Config, at int64) error {
	err := c.format().Decode(r.bytesAt(at, headerSize), func(body *snapshot.Reader) {
		r.version = body.Version()
		r.salt = salt(readUint64(body))
	})
	if r.err != nil {
		return r.err
	}
	return err
}

// firstFrame returns the offset of the first frame.
func (r *reader) firstFrame() int64 {
	if r.version < Version {
		return headerSize
	}
	return preambleSize
}

// closedAt returns the length that the file had when it was last closed, or zero.
// A mark that is not intact was torn by a crash while the file was being closed.
func (r *reader) closedAt() int64 {
	mark := r.bytesAt(markAt, markSize)
	if r.version < Version || len(mark) < markSize {
		return 0
	}
	length := int64(le.Uint64(mark))
	if !bytes.Equal(mark, r.salt.mark(length)) {
		return 0
	}
	return length
}

// headAt returns the head at an offset, if it is intact and the file has room for
// its payload. Next is the offset of the frame after it.
func (r *reader) headAt(at int64) (h head, next int64, intact bool) {
	h, intact = r.salt.parseHead(r.bytesAt(at, frameHead), at)
	if !intact || h.length > uint64(min(r.size-at-frameHead, math.MaxInt)) {
		return head{}, 0, false
	}
	return h, at + frameHead + int64(h.length), true
}

// A frame is one that has been read. Its payload is lent.
type frame struct {
	head
	payload []byte
	next    int64
}

// frameAt returns the frame at an offset, if it is intact.
func (r *reader) frameAt(at int64) (f frame, intact bool) {
	f.head, f.next, intact = r.headAt(at)
	if !intact {
		return frame{}, false
	}
	f.payload = r.bytesAt(at+frameHead, int(f.length))
	return f, uint64(len(f.payload)) == f.length && f.sum == crc32.Checksum(f.payload, castagnoli)
}

// nextHead returns the first intact head from an offset on.
func (r *reader) nextHead(from int64) (h head, at int64, found bool) {
	for at = from; ; {
		chunk := r.bytesAt(at, mostAhead)
		if len(chunk) < frameHead {
			return head{}, 0, false
		}
		starts := len(chunk) - frameHead + 1
		for i, b := range chunk[:starts] {
			if b == 0 {
				continue
			}
			if h, found = r.salt.parseHead(chunk[i:], at+int64(i)); found {
				return h, at + int64(i), true
			}
		}
		at += int64(starts)
	}
}

// wasSynced reports whether any later frame says that the byte at an offset had
// been synced.
func (r *reader) wasSynced(offset int64) bool {
	for at := offset; ; {
		h, later, found := r.nextHead(at + 1)
		if !found || h.synced > uint64(offset) {
			return found
		}
		at = later
	}
}

// usedAfter returns how many bytes follow an offset, not counting final zeros.
func (r *reader) usedAfter(offset int64) int64 {
	var used int64
	for at := offset; at < r.size && r.err == nil; at += mostAhead {
		if n := len(bytes.TrimRight(r.bytesAt(at, mostAhead), "\x00")); n > 0 {
			used = at + int64(n) - offset
		}
	}
	return used
}

// damaged returns the error for a frame that should be intact and is not.
func (r *reader) damaged(at int64) error {
	if r.err != nil {
		return r.err
	}
	return fmt.Errorf("%w: the file is damaged at byte %d", snapshot.ErrCorrupt, at)
}
