package streak

import (
	"iter"
	"runtime"
)

// prefetchGroup is few enough users that they stay in the first-level cache.
const prefetchGroup = 32

// prefetched yields a shard's users, and loads each group's newest years first.
// The CPU overlaps the cache misses of so plain a loop, where a scan that judged
// each user as it came would wait for each in turn.
func prefetched(users map[string]*userYear) iter.Seq2[string, *userYear] {
	return func(yield func(string, *userYear) bool) {
		var names [prefetchGroup]string
		var years [prefetchGroup]*userYear
		held, left := 0, len(users)
		for name, newest := range users {
			names[held], years[held] = name, newest
			held++
			left--
			if held < prefetchGroup && left > 0 {
				continue
			}
			prefetch(years[:held])
			for i := range held {
				if !yield(names[i], years[i]) {
					return
				}
			}
			held = 0
		}
	}
}

func prefetch(years []*userYear) {
	var sum byte
	for _, y := range years {
		sum += y.months[0][0]
	}
	runtime.KeepAlive(sum) // or the loads would be optimised away
}

// prefetchNames loads the names of a batch likewise, before a ranking or a
// caller reads them one by one.
func prefetchNames(batch []UserHistory) {
	var sum byte
	for i := range batch {
		if name := batch[i].User; name != "" {
			sum += name[0]
		}
	}
	runtime.KeepAlive(sum)
}
