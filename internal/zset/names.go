package zset

import (
	"slices"
	"strings"
)

// names holds the members of one block, end to end in one string. Bytes are only
// ever added to that, so a member that was handed out never changes. When it is
// full, the block moves its members to a new one.
type names struct {
	packed strings.Builder

	// long has the members that would be costly to copy at each such move. An empty
	// item is free.
	long []string
}

// A nameRef says where a member is. The low byte is its length, and the rest its
// offset in the packed string. If the low byte is longName, the rest is an index
// among the long members.
type nameRef uint32

const (
	lengthBits = 8
	longName   = 1<<lengthBits - 1
)

func (r nameRef) at() int      { return int(r >> lengthBits) }
func (r nameRef) length() int  { return int(r & longName) }
func (r nameRef) isLong() bool { return r.length() == longName }

// size returns how many bytes of the packed string r's member takes.
func (r nameRef) size() int {
	if r.isLong() {
		return 0
	}
	return r.length()
}

// sizeOf is [nameRef.size] for a member that has yet to be added.
func sizeOf(member string) int {
	if len(member) >= longName {
		return 0
	}
	return len(member)
}

func (n *names) get(r nameRef) string {
	if r.isLong() {
		return n.long[r.at()]
	}
	return n.packed.String()[r.at():][:r.length()]
}

// reset empties n, leaving its old storage untouched.
func (n *names) reset(room int) {
	*n = names{}
	n.packed.Grow(room)
}

func (n *names) hasRoom(member string) bool { return n.packed.Len()+sizeOf(member) <= n.packed.Cap() }

// add stores a copy of member.
func (n *names) add(member string) nameRef {
	if len(member) >= longName {
		return n.addLong(strings.Clone(member))
	}
	at := n.packed.Len()
	n.packed.WriteString(member)
	return nameRef(at<<lengthBits | len(member))
}

func (n *names) addLong(member string) nameRef {
	at := slices.Index(n.long, "")
	if at < 0 {
		at = len(n.long)
		n.long = append(n.long, "")
	}
	n.long[at] = member
	return nameRef(at<<lengthBits | longName)
}

// carryOver stores a member of other names.
func (n *names) carryOver(from *names, r nameRef) nameRef {
	if r.isLong() {
		return n.addLong(from.get(r))
	}
	return n.add(from.get(r))
}

// copyAll stores every member of other names, under the same refs. n must be empty.
func (n *names) copyAll(from *names) {
	n.packed.WriteString(from.packed.String())
	n.long = slices.Clone(from.long)
}

// release lets go of a member, if it is long. A short one stays until the next move.
func (n *names) release(r nameRef) {
	if r.isLong() {
		n.long[r.at()] = ""
	}
}
