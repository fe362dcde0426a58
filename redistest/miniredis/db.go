package miniredis

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/footfall/footfall/redistest/internal/resp"
	"github.com/footfall/footfall/redistest/internal/session"
)

// The errors of a [RedisDB]'s methods, which return them unwrapped.
var (
	ErrKeyNotFound           = errors.New("ERR no such key")
	ErrWrongType             = errors.New("WRONGTYPE Operation against a key holding the wrong kind of value")
	ErrNotValidHllValue      = errors.New("WRONGTYPE Key is not a valid HyperLogLog string value.") //nolint:revive,staticcheck // Redis's text
	ErrIntValueError         = errors.New("ERR value is not an integer or out of range")
	ErrIntValueOverflowError = errors.New("ERR increment or decrement would overflow")
	ErrFloatValueError       = errors.New("ERR value is not a valid float")
)

// errorOf returns the error that a reply stands for, or nil.
func errorOf(reply resp.Reply) error {
	if reply.Kind != '-' {
		return nil
	}
	switch reply.Text {
	case ErrWrongType.Error():
		return ErrWrongType
	case ErrNotValidHllValue.Error():
		return ErrNotValidHllValue
	case ErrIntValueError.Error(), "ERR hash value is not an integer":
		return ErrIntValueError
	case ErrIntValueOverflowError.Error():
		return ErrIntValueOverflowError
	case ErrFloatValueError.Error(), "ERR hash value is not a float":
		return ErrFloatValueError
	}
	return errors.New(reply.Text)
}

// A RedisDB is one of the 16 databases. Each of its methods is atomic, and is not
// subject to passwords or hooks.
type RedisDB struct {
	core  *session.Server
	index atomic.Int64
}

// DB returns database i. Outside 0 to 15 it holds nothing, and its writes fail.
func (m *Miniredis) DB(i int) *RedisDB {
	db := &RedisDB{core: m.core}
	db.index.Store(int64(i))
	return db
}

// Select chooses the database that m's own methods act on.
func (m *Miniredis) Select(i int) { m.index.Store(int64(i)) }

// FlushAll deletes the keys of every database.
func (m *Miniredis) FlushAll() { m.ask("FLUSHALL") }

// SwapDB exchanges the keys of two databases, and reports whether it could.
func (m *Miniredis) SwapDB(i, j int) bool {
	return errorOf(m.ask("SWAPDB", strconv.Itoa(i), strconv.Itoa(j))) == nil
}

// Copy copies a key with its TTL, over any key that is there.
func (m *Miniredis) Copy(srcDB int, src string, destDB int, dest string) error {
	return m.DB(srcDB).step(func(c *session.Client) error {
		switch {
		case !c.DB.Has(src):
			return ErrKeyNotFound
		case srcDB == destDB && src == dest:
			return nil
		}
		return errorOf(c.Ask("COPY", src, dest, "DB", strconv.Itoa(destDB), "REPLACE"))
	})
}

// step calls f atomically, with a client of db.
func (db *RedisDB) step(f func(c *session.Client) error) (err error) {
	db.core.Step(func() {
		c := db.core.Direct(io.Discard)
		err = errorOf(c.Ask("SELECT", strconv.FormatInt(db.index.Load(), 10)))
		if err == nil {
			err = f(c)
		}
	})
	return err
}

// A result is the reply to a command. If err is set, the reply is empty.
type result struct {
	resp.Reply
	err error
}

// do runs a command.
func (db *RedisDB) do(args ...string) result {
	return db.doAfter(func(*session.Client) error { return nil }, args...)
}

// doExisting runs a command whose key, args[1], must exist.
func (db *RedisDB) doExisting(args ...string) result {
	return db.doAfter(func(c *session.Client) error {
		if !c.DB.Has(args[1]) {
			return ErrKeyNotFound
		}
		return nil
	}, args...)
}

// doAfter runs a command if prepare returns nil, in the same step.
func (db *RedisDB) doAfter(prepare func(c *session.Client) error, args ...string) result {
	var reply resp.Reply
	err := db.step(func(c *session.Client) error {
		if err := prepare(c); err != nil {
			return err
		}
		reply = c.Ask(args...)
		return errorOf(reply)
	})
	if err != nil {
		return result{err: err}
	}
	return result{Reply: reply}
}

func (r result) text() (string, error) { return r.Text, r.err }

func (r result) yes() (bool, error) { return r.Text == "1", r.err }

func (r result) integer() (int, error) {
	if r.err != nil {
		return 0, r.err
	}
	return strconv.Atoi(r.Text)
}

func (r result) float() (float64, error) { return floatOf(r.Reply), r.err }

func (r result) texts() ([]string, error) { return textsOf(r.Reply), r.err }

func (r result) sorted() ([]string, error) {
	texts := textsOf(r.Reply)
	slices.Sort(texts)
	return texts, r.err
}

// first returns the first item of an array, or an empty result.
func (r result) first() result {
	if len(r.Items) == 0 {
		return result{err: r.err}
	}
	return result{Reply: r.Items[0]}
}

// ttl returns a reply in milliseconds. The codes for no key and no TTL give 0.
func (r result) ttl() time.Duration {
	ms, _ := resp.ParseInt(r.Text)
	return time.Duration(max(ms, 0)) * time.Millisecond
}

func textsOf(reply resp.Reply) (texts []string) {
	for _, item := range reply.Items {
		texts = append(texts, item.Text)
	}
	return texts
}

// floatOf returns 0 for a missing number.
func floatOf(reply resp.Reply) float64 {
	f, _ := strconv.ParseFloat(reply.Text, 64)
	return f
}

func formatFloat(f float64) string { return string(resp.AppendDouble(nil, f)) }

// formatTTL gives milliseconds, rounded up so that a short TTL is not none.
func formatTTL(ttl time.Duration) string {
	ms := max(ttl.Milliseconds(), 0)
	if ttl%time.Millisecond > 0 {
		ms++
	}
	return strconv.FormatInt(ms, 10)
}

// with returns a command's first words followed by the rest.
func with(rest []string, first ...string) []string { return append(first, rest...) }

// hllStarts is how a dense and a sparse HyperLogLog begin.
var hllStarts = []string{"HYLL\x00", "HYLL\x01"}

// typeOf is TYPE as miniredis gives it, to which a HyperLogLog is not a string.
func typeOf(c *session.Client, key string) string {
	switch kind := c.Ask("TYPE", key).Text; {
	case kind == "none":
		return ""
	case kind == "string" && slices.Contains(hllStarts, c.Ask("GETRANGE", key, "0", "4").Text):
		return "hll"
	default:
		return kind
	}
}
