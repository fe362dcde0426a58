package geo

import (
	"fmt"

	"github.com/footfall/footfall/internal/attrs"
)

// Attrs are what an index keeps with a member, besides its position. The zero Attrs
// is none, which takes no memory.
//
// A member may have 64 tags, 64 numbers and 64 KiB of data. A tag, or a number's name,
// has 1 to 255 bytes, and is compared byte for byte. No number may be NaN.
type Attrs struct {
	Tags    []string           `json:"tags,omitempty"`    // "cafe", "wifi"
	Numbers map[string]float64 `json:"numbers,omitempty"` // "rating": 4.5
	Data    string             `json:"data,omitempty"`    // the app's own; never searched
}

// Validate returns [ErrAttrs] if a has a NaN or an empty name, or is past a limit.
func (a Attrs) Validate() error {
	if err := attrs.Attrs(a).Check(); err != nil {
		return fmt.Errorf("geo: %w: %w", ErrAttrs, err)
	}
	return nil
}

// MarshalBinary returns a in a compact form that has a version, or the error of
// [Attrs.Validate]. The zero Attrs takes no bytes.
func (a Attrs) MarshalBinary() ([]byte, error) { return a.AppendBinary(nil) }

// AppendBinary is [Attrs.MarshalBinary], appending to b. On an error it returns b unchanged.
func (a Attrs) AppendBinary(b []byte) ([]byte, error) {
	packed, err := attrs.Pack(attrs.Attrs(a))
	if err != nil {
		return b, fmt.Errorf("geo: %w: %w", ErrAttrs, err)
	}
	return append(b, packed...), nil
}

// UnmarshalBinary replaces a with what [Attrs.MarshalBinary] saved. If it returns
// [ErrCorrupt] or [ErrVersion], a is as it was.
func (a *Attrs) UnmarshalBinary(data []byte) error {
	if a == nil {
		return errNilAttrs
	}
	packed, err := attrs.Parse(string(data))
	if err != nil {
		return fmt.Errorf("geo: %w", err)
	}
	*a = Attrs(packed.Unpack())
	return nil
}

// A Match is a condition on a member's [Attrs], made by [Tagged] or [Between]. Matches
// are immutable, and can be shared. If one was made from bad input, searching with it
// is an [ErrQuery]. A query may have 64.
type Match = attrs.Match

// Tagged matches the members that have any of up to 1,024 tags. With no tags, it
// matches none. To ask for two tags together, give a Match for each.
func Tagged(anyOf ...string) Match { return attrs.Tagged(anyOf...) }

// Between matches the members whose number is from low to high, ends included. A
// member without that number fails. For an open end, use [math.Inf].
func Between(number string, low, high float64) Match { return attrs.Between(number, low, high) }

// Set puts member at p and replaces its attributes, at one moment. It reports whether
// the member is new. It keeps no reference to a's slice or map.
func (x *Index) Set(member string, p Point, a Attrs) (added bool, err error) {
	if x == nil {
		return false, errNilIndex
	}
	score, err := scoreOf(member, p)
	if err != nil {
		return false, err
	}
	packed, err := pack(member, a)
	if err != nil {
		return false, err
	}

	set := x.core().Lock()
	defer x.core().Unlock()
	_, existed := set.Put(member, score)
	set.SetAttrs(member, packed)
	return !existed, nil
}

// SetAttrs replaces the attributes of member, and leaves it where it is. If there is no
// such member, it does nothing.
func (x *Index) SetAttrs(member string, a Attrs) (found bool, err error) {
	if x == nil {
		return false, errNilIndex
	}
	packed, err := pack(member, a)
	if err != nil {
		return false, err
	}

	set := x.core().Lock()
	defer x.core().Unlock()
	return set.SetAttrs(member, packed), nil
}

func pack(member string, a Attrs) (attrs.Packed, error) {
	packed, err := attrs.Pack(attrs.Attrs(a))
	if err != nil {
		return "", fmt.Errorf("geo: member %.100q: %w: %w", member, ErrAttrs, err)
	}
	return packed, nil
}

// Attrs returns a copy of member's attributes, and whether the member exists. Its tags
// are in the order that they were given. A slice or map that would be empty is nil.
func (x *Index) Attrs(member string) (Attrs, bool) {
	if x == nil {
		return Attrs{}, false
	}
	_, packed, ok := x.core().Find(member)
	return Attrs(packed.Unpack()), ok
}
