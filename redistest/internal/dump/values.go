package dump

import (
	"math"
	"slices"
	"strconv"
)

// maxFieldExpiry is the latest time at which a hash's field can expire.
const maxFieldExpiry = 1<<48 - 1

func (s String) encode(e *encoder) {
	e.byte(typeString)
	e.text(string(s))
}

func (l List) encode(e *encoder) { e.texts(typeList, l) }
func (s Set) encode(e *encoder)  { e.texts(typeSet, s) }

func (e *encoder) texts(kind byte, items []string) {
	e.byte(kind)
	e.count(len(items))
	for _, item := range items {
		e.text(item)
	}
}

func (z SortedSet) encode(e *encoder) {
	e.byte(typeSortedSet)
	e.count(len(z))
	for _, member := range z {
		e.text(member.Name)
		e.little(math.Float64bits(member.Score), 8)
	}
}

// encode writes each field's expiry, if any has one, as 1 + its distance from
// the earliest, or as 0 for none.
func (h Hash) encode(e *encoder) {
	earliest := int64(math.MaxInt64)
	for _, field := range h {
		if field.Expires != 0 {
			earliest = min(earliest, field.Expires)
		}
	}
	expiring := earliest != math.MaxInt64
	if expiring {
		e.byte(typeHashExpiring)
		e.little(uint64(earliest), 8)
	} else {
		e.byte(typeHash)
	}
	e.count(len(h))
	for _, field := range h {
		if expiring {
			e.length(uint64(max(field.Expires-earliest+1, 0)))
		}
		e.text(field.Name)
		e.text(field.Value)
	}
}

func (d *decoder) value() Value {
	switch kind := d.byte(); kind {
	case typeString:
		return String(d.text())
	case typeList:
		return d.list(d.texts(1))
	case typeListZiplist:
		return d.list(d.ziplist())
	case typeListZiplists, typeListListpacks:
		return d.list(d.listNodes(kind))
	case typeSet:
		return d.set(d.texts(1))
	case typeSetIntset:
		return d.set(d.intset())
	case typeSetListpack:
		return d.set(d.listpack())
	case typeSortedSet:
		return d.sortedSet()
	case typeSortedSetZiplist:
		return d.packedSortedSet(d.ziplist())
	case typeSortedSetListpack:
		return d.packedSortedSet(d.listpack())
	case typeHash:
		return d.hash(d.texts(2), 2)
	case typeHashZiplist:
		return d.hash(d.ziplist(), 2)
	case typeHashListpack:
		return d.hash(d.listpack(), 2)
	case typeHashListpackTTL:
		d.take(8) // the earliest expiry
		return d.hash(d.listpack(), 3)
	case typeHashExpiring:
		return d.expiringHash()
	case typeStream, typeStreamCounted, typeStreamActive, typeStreamIdempotent, typeStreamReleased:
		return d.stream(kind)
	}
	d.require(false)
	return nil
}

// texts reads a count, and that many groups of strings.
func (d *decoder) texts(group int) []string {
	var items []string
	for range d.counted() {
		for range group {
			items = append(items, d.text())
		}
	}
	return items
}

func (d *decoder) listNodes(kind byte) []string {
	const plainNode, packedNode = 1, 2
	var items []string
	for range d.counted() {
		if kind == typeListZiplists {
			items = append(items, d.ziplist()...)
			continue
		}
		switch d.length() {
		case plainNode:
			items = append(items, d.text())
		case packedNode:
			items = append(items, d.listpack()...)
		default:
			d.require(false)
		}
	}
	return items
}

func (d *decoder) list(items []string) List {
	d.require(len(items) > 0)
	return items
}

func (d *decoder) set(members []string) Set {
	requireDistinct(d, members, func(member string) string { return member })
	return members
}

// requireDistinct checks that there are items, and that no two share a name.
func requireDistinct[T any](d *decoder, items []T, name func(T) string) {
	seen := make(map[string]bool, len(items))
	for _, item := range items {
		seen[name(item)] = true
	}
	d.require(len(items) > 0 && len(seen) == len(items))
}

func (d *decoder) sortedSet() SortedSet {
	var z SortedSet
	for range d.counted() {
		z = append(z, Member{d.text(), math.Float64frombits(d.little(8))})
	}
	return d.checkSortedSet(z)
}

func (d *decoder) packedSortedSet(items []string) SortedSet {
	var z SortedSet
	for pair := range slices.Chunk(items, 2) {
		score, err := strconv.ParseFloat(pair[len(pair)-1], 64)
		d.require(len(pair) == 2 && err == nil)
		z = append(z, Member{pair[0], score})
	}
	return d.checkSortedSet(z)
}

func (d *decoder) checkSortedSet(z SortedSet) SortedSet {
	d.require(!slices.ContainsFunc(z, func(m Member) bool { return math.IsNaN(m.Score) }))
	requireDistinct(d, z, func(m Member) string { return m.Name })
	return z
}

// hash takes items in groups of a name, a value and perhaps an expiry.
func (d *decoder) hash(items []string, group int) Hash {
	if len(items)%group != 0 {
		d.require(false)
		return nil
	}
	var h Hash
	for parts := range slices.Chunk(items, group) {
		field := Field{Name: parts[0], Value: parts[1]}
		if group > 2 {
			field.Expires = d.integer(parts[2])
		}
		h = append(h, field)
	}
	return d.checkHash(h)
}

func (d *decoder) integer(item string) int64 {
	n, err := strconv.ParseInt(item, 10, 64)
	d.require(err == nil)
	return n
}

func (d *decoder) expiringHash() Hash {
	earliest := d.little(8)
	var h Hash
	for range d.counted() {
		var expires uint64
		if distance := d.length(); distance != 0 {
			expires = earliest + distance - 1
		}
		h = append(h, Field{d.text(), d.text(), int64(expires)})
	}
	return d.checkHash(h)
}

func (d *decoder) checkHash(h Hash) Hash {
	d.require(!slices.ContainsFunc(h, func(f Field) bool { return f.Expires < 0 || f.Expires > maxFieldExpiry }))
	requireDistinct(d, h, func(f Field) string { return f.Name })
	return h
}
