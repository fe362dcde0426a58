package wire

import (
	"strconv"

	"github.com/redis/go-redis/v9"
)

// A Reply is part of a command's raw answer, in RESP2 or RESP3. A part of the wrong
// shape reads as zero, and makes Err report the whole answer.
type Reply struct {
	value any
	cmd   *redis.Cmd
	bad   *bool
}

// ReplyOf returns the answer to cmd.
func ReplyOf(cmd *redis.Cmd) Reply { return Reply{cmd.Val(), cmd, new(bool)} }

// Err returns an error if any part that has been read had the wrong shape.
func (r Reply) Err() error {
	if *r.bad {
		return unexpected(r.cmd)
	}
	return nil
}

// Expect counts r as of the wrong shape, unless ok.
func (r Reply) Expect(ok bool) { *r.bad = *r.bad || !ok }

func (r Reply) part(value any) Reply { return Reply{value, r.cmd, r.bad} }

func as[T any](r Reply) T {
	v, ok := r.value.(T)
	r.Expect(ok)
	return v
}

// IsNull reports whether r is missing or null.
func (r Reply) IsNull() bool { return r.value == nil }

// IsList reports whether r is an array.
func (r Reply) IsList() bool {
	_, ok := r.value.([]any)
	return ok
}

// Text reads a string.
func (r Reply) Text() string { return as[string](r) }

// OptionalText reads a string, or null.
func (r Reply) OptionalText() (text string, ok bool) {
	if r.IsNull() {
		return "", false
	}
	return r.Text(), true
}

// Int reads an integer.
func (r Reply) Int() int64 { return as[int64](r) }

// OptionalInt reads an integer, or null as nil.
func (r Reply) OptionalInt() *int64 {
	if r.IsNull() {
		return nil
	}
	return new(r.Int())
}

// Float reads a double, which RESP2 and scripts send as text.
func (r Reply) Float() float64 {
	if f, ok := r.value.(float64); ok {
		return f
	}
	f, err := strconv.ParseFloat(r.Text(), 64)
	r.Expect(err == nil)
	return f
}

// List reads an array.
func (r Reply) List() []Reply {
	items := as[[]any](r)
	list := make([]Reply, len(items))
	for i, item := range items {
		list[i] = r.part(item)
	}
	return list
}

// Texts reads an array of strings.
func (r Reply) Texts() []string {
	var texts []string
	for _, item := range as[[]any](r) {
		texts = append(texts, r.part(item).Text())
	}
	return texts
}

// At returns an item of an array, which is null past its end.
func (r Reply) At(i int) Reply {
	if items := as[[]any](r); i < len(items) {
		return r.part(items[i])
	}
	return r.part(nil)
}

// Field looks name up in a map, which RESP2 sends as a list of pairs.
func (r Reply) Field(name string) Reply {
	if fields, ok := r.value.(map[any]any); ok {
		return r.part(fields[name])
	}
	for pairs := as[[]any](r); len(pairs) >= 2; pairs = pairs[2:] {
		if pairs[0] == name {
			return r.part(pairs[1])
		}
	}
	return r.part(nil)
}
