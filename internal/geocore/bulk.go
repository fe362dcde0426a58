package geocore

import "github.com/footfall/footfall/internal/zset"

// AddAll writes in place, while readers wait, if it has at most smallBatch points
// or the index has copyRatio times as many. Copying such an index would take
// longer than the adds do.
const (
	smallBatch = 512
	copyRatio  = 256
)

// AddAll puts every entry at one moment, and returns how many members are new.
func (x *Index) AddAll(entries []zset.Entry) (added int) {
	switch members := x.Len(); {
	case len(entries) <= max(smallBatch, members/copyRatio):
		return x.addInPlace(entries)
	case len(entries) <= members:
		return x.addToCopy(entries)
	}
	return x.addToBatch(zset.Build(entries))
}

func putAll(set *zset.Set, entries []zset.Entry) {
	for _, e := range entries {
		set.Put(e.Member, e.Score)
	}
}

func (x *Index) addInPlace(entries []zset.Entry) (added int) {
	x.Lock()
	defer x.Unlock()
	before := x.set.Len()
	putAll(&x.set, entries)
	return x.set.Len() - before
}

func (x *Index) addToCopy(entries []zset.Entry) (added int) {
	x.writing.Lock()
	defer x.writing.Unlock()
	set := x.CloneSet()
	putAll(set, entries)
	return x.swap(set)
}

// addToBatch is for a batch that is larger than x: it gives the batch the members
// that only x has, and the attributes of all.
func (x *Index) addToBatch(batch *zset.Set) (added int) {
	x.writing.Lock()
	defer x.writing.Unlock()
	for p := x.set.First(); p.Valid(); p = p.Next() {
		if !batch.Find(p.Member()).Valid() {
			batch.Put(p.Member(), p.Score())
		}
		if a := p.Attrs(); a != "" {
			batch.SetAttrs(p.Member(), a)
		}
	}
	return x.swap(batch)
}

// swap puts set in place, and returns how many more members it has. The caller
// holds x.writing.
func (x *Index) swap(set *zset.Set) (added int) {
	x.mu.Lock()
	defer x.mu.Unlock()
	added = set.Len() - x.set.Len()
	x.set = *set
	return added
}
