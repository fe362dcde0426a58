package keyspace

// A Class is a kind of keyspace event, or a set of kinds.
type Class uint16

// The classes of notify-keyspace-events.
const (
	Generic Class = 1 << iota
	String
	List
	Set
	Hash
	ZSet
	Expired
	Evicted
	Stream
	Module
	Array
	NewKey
	Overwritten
	TypeChanged
	KeyMiss
)

// An Event is something that happened to a key.
type Event struct {
	Class Class  // zero: subscribers do not hear of it
	Name  string // as Redis publishes it

	// Fields is the fields of a hash that it happened to, in order and with repeats.
	Fields []string
	// Changes is how many items changed, for INFO. Zero counts as one, unless
	// the event is Unwatched.
	Changes int
	// Wakes has the clients that are blocked on the key look again. Put and
	// Remove do that anyway.
	Wakes bool
	// Unwatched hides it from WATCH and tracking, to which a stream's groups,
	// for one, are no part of the key.
	Unwatched bool
}

// Event returns the event of class c that has the given name.
func (c Class) Event(name string) Event { return Event{Class: c, Name: name} }

// Aside is Event for one that is Unwatched.
func (c Class) Aside(name string) Event { return Event{Class: c, Name: name, Unwatched: true} }

// Counting returns e as one that changed n items.
func (e Event) Counting(n int) Event {
	e.Changes = n
	return e
}

// About returns e as one that happened to the given fields of a hash.
func (e Event) About(fields []string) Event {
	e.Fields = fields
	return e
}

// wake is the event that does nothing else.
var wake = Event{Wakes: true, Unwatched: true}

// Changed must follow each edit of a key. If that left a container empty, it
// deletes the key too.
func (d *DB) Changed(key string, event Event) {
	d.tell(key, event)
	e, ok := d.keys.Get(key)
	if !ok {
		return
	}
	if c, ok := e.value.(Container); ok && c.Empty() {
		d.Remove(key)
		d.tell(key, Generic.Aside("del"))
	} else if x, ok := e.value.(Expirer); ok {
		d.scheduleFields(key, x)
	}
}

// Delete removes key and says so. It reports whether there was such a key.
func (d *DB) Delete(key string) bool {
	if !d.Remove(key) {
		return false
	}
	d.tell(key, Generic.Event("del"))
	return true
}

func (d *DB) tell(key string, event Event) { d.space.observer.KeyChanged(Key{d, key}, event) }
