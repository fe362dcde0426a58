package footfall

import (
	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/home"
)

// A handle is one named value of a DB. The zero handle has a home that refuses every call.
type handle struct {
	db  *DB
	key engine.Key
}

func (db *DB) handle(kind *engine.Kind, name string) handle { return handle{db, db.key(kind, name)} }

func (h *handle) home() home.Home {
	if h == nil {
		h = new(handle)
	}
	return h.db.home()
}

// head starts an operation on the value.
func (h *handle) head() engine.Head { return engine.Head{Key: h.ownKey()} }

func (h *handle) ownKey() engine.Key {
	if h == nil {
		return engine.Key{}
	}
	return h.key
}

// siblings returns the keys of other values of the same kind and DB.
func (h *handle) siblings(names []string) []engine.Key {
	own := h.ownKey()
	if own.Kind == nil {
		return nil
	}
	keys := make([]engine.Key, len(names))
	for i, name := range names {
		keys[i] = own.Kind.Key(own.Space, name)
	}
	return keys
}

// answer returns the result of a call, which is zero if the call has failed.
func answer[T any](result T, err error) (T, error) {
	if err != nil {
		var zero T
		return zero, wrap(err)
	}
	return result, nil
}
