package journal

import (
	"fmt"

	"github.com/footfall/footfall/internal/snapshot"
)

// contents is what a file holds.
type contents struct {
	version byte
	salt    salt
	values  []*Value
	byKey   map[string]*Value

	baseEnd  int
	end      int    // of the last whole batch
	complete bool   // the file stops with an end frame, right there
	position uint64 // the highest
	freed    int64  // by the records
}

// Read hands the values in data, a file that may have been cut short by a
// crash, to load. It overwrites data.
func Read(data []byte, c Config, load func(Value) error) error {
	if len(data) == 0 {
		return nil
	}
	_, err := c.read(data, load)
	return err
}

// read checks data, and hands its values to load. It overwrites data.
func (c Config) read(data []byte, load func(Value) error) (*contents, error) {
	fileVersion, body, err := c.readHeader(data)
	if err != nil {
		return nil, err
	}
	file := &contents{version: fileVersion, byKey: map[string]*Value{}}
	if file.version == 1 {
		err = file.readVersion1(data, body)
	} else {
		file.salt = salt(body)
		err = file.readFrames(data)
	}
	if err != nil {
		return nil, err
	}
	return file, loadAll(file.values, load)
}

// readHeader returns a file's version, and the number whose meaning depends on it.
func (c Config) readHeader(data []byte) (fileVersion byte, body uint64, err error) {
	err = c.format().Decode(data[:min(len(data), headerSize)], func(r *snapshot.Reader) {
		fileVersion = r.Version()
		body = readUint64(r)
	})
	return fileVersion, body, err
}

func readUint64(r *snapshot.Reader) uint64 {
	var b [8]byte
	copy(b[:], r.Next(len(b)))
	return le.Uint64(b[:])
}

// value returns the value with a key, which it adds if need be.
func (c *contents) value(key []byte) *Value {
	v := c.byKey[string(key)]
	if v == nil {
		v = &Value{Key: string(key), Version: c.version}
		c.byKey[v.Key] = v
		c.values = append(c.values, v)
	}
	return v
}

func (c *contents) readFrames(data []byte) error {
	if err := c.readBase(data); err != nil {
		return err
	}
	c.end = c.baseEnd
	for {
		f, intact := c.salt.frameAt(data, c.end)
		if !intact || f.kind == endFrame {
			c.complete = intact && c.end+frameHead == len(data)
			break
		}
		if f.kind != batchFrame || c.readBatch(f.payload) != nil {
			return damaged(c.end)
		}
		c.end += frameHead + len(f.payload)
	}
	if c.salt.wasSynced(data, c.end) {
		return damaged(c.end)
	}
	return nil
}

// readBase reads the checkpoint. It was synced before the file got its name, so
// any fault in it is damage.
func (c *contents) readBase(data []byte) error {
	at := headerSize
	joined := data[at:at] // each value's parts are moved together, in place
	for {
		f, intact := c.salt.frameAt(data, at)
		next := at + frameHead + len(f.payload)
		switch {
		case intact && f.kind == partFrame:
			joined = append(joined, f.payload...)
		case intact && f.kind == valueFrame:
			if err := c.readValueEnd(f.payload, joined); err != nil {
				return damaged(at)
			}
			joined = data[next:next]
		case intact && f.kind == baseEndFrame && len(joined) == 0:
			c.baseEnd = next
			return nil
		default:
			return damaged(at)
		}
		at = next
	}
}

func (c *contents) readValueEnd(payload, base []byte) error {
	r := snapshot.NewReader(payload)
	v := c.value(r.Bytes())
	if v.Base != nil {
		r.Failf("a key is repeated")
	}
	v.Base = base[:len(base):len(base)]
	v.savedAt = r.Uvarint()
	c.position = max(c.position, v.savedAt)
	return r.Finish()
}

func (c *contents) readBatch(payload []byte) error {
	r := snapshot.NewReader(payload)
	position := readUint64(r)
	c.freed += int64(readUint64(r))
	for ; r.Len() > 0; position++ {
		v := c.value(r.Bytes())
		record := r.Bytes()
		if position > v.savedAt {
			v.Records = append(v.Records, record)
		}
		c.position = max(c.position, position)
	}
	return r.Finish()
}

func damaged(at int) error {
	return fmt.Errorf("%w: the file is damaged at byte %d", snapshot.ErrCorrupt, at)
}
