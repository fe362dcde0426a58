package redistest_test

import (
	"math"
	"slices"
	"strings"

	"github.com/footfall/footfall/redistest/internal/resp"
)

func isSearch(args []string) bool {
	return slices.Contains(strings.Fields(searches), strings.ToUpper(args[0]))
}

// wholeSearch turns a search into one that stores nothing, cuts nothing, and
// gives each distance. It also returns the key that the original stores to.
func wholeSearch(args []string) (whole []string, target string, stores bool) {
	opts := args[1:]
	name := strings.ToUpper(args[0])
	if name == "GEOSEARCHSTORE" && len(opts) > 0 {
		name, target, stores, opts = "GEOSEARCH", opts[0], true, opts[1:]
	}
	whole = []string{name}
	for ; len(opts) > 0; opts = opts[1:] {
		switch option := opts[0]; {
		case len(whole) == 1 || whole[len(whole)-1] == "FROMMEMBER":
			whole = append(whole, option)
		case option == "COUNT" && len(opts) > 1:
			opts = opts[1:]
		case strings.HasPrefix(option, "STORE") && name != "GEOSEARCH" && len(opts) > 1:
			target, stores, opts = opts[1], true, opts[1:]
		case option != "ANY" && option != "STOREDIST" && !strings.HasPrefix(option, "WITH"):
			whole = append(whole, option)
		}
	}
	return append(whole, "WITHDIST"), target, stores
}

func memberOf(hit resp.Reply) string {
	if hit.IsAggregate() {
		return hit.Items[0].Text
	}
	return hit.Text
}

func distances(whole resp.Reply) map[string]string {
	byMember := map[string]string{}
	for _, hit := range whole.Items {
		byMember[memberOf(hit)] = hit.Items[1].Text
	}
	return byMember
}

func (e *episode) search(p *pair, args []string) {
	whole, target, stores := wholeSearch(args)
	allGot, allWant := p.do(whole...)
	ours, theirs := distances(allGot), distances(allWant)
	got, want := p.do(args...)
	if want.Kind == '-' || got.Kind == '-' {
		e.compare(args, got, want)
		return
	}

	missed := searchMiss(ours, theirs)
	if stores && (missed || got.Text == want.Text) {
		got, want = p.do("ZRANGE", target, "0", "-1", "WITHSCORES")
		got, want = paired(got), paired(want)
		defer resetSet(p, target, want)
	}
	switch cut := len(want.Items) < len(theirs) && !slices.Contains(args, "ANY"); {
	case e.loose.same(strings.ToUpper(args[0]), "", got, want):
	case missed:
		e.loose["searchMiss"]++
		e.over = stores // one server may have written the key, and the other not
	case slices.Contains(args, "STOREDIST") && slices.EqualFunc(got.Items, want.Items, storedDistance):
		e.loose["storedDistance"]++
	case cut && tiesUnderCount(got, want, theirs, stores):
		e.loose["tiesUnderCount"]++
	default:
		e.fail(args, got, want)
	}
}

// searchMiss reports whether the fake found all that Redis did, and more.
func searchMiss(ours, theirs map[string]string) bool {
	for member := range theirs {
		if ours[member] == "" {
			return false
		}
	}
	return len(ours) > len(theirs)
}

// storedDistance allows the last digits of a STOREDIST score to differ.
func storedDistance(got, want resp.Reply) bool {
	a, b, ok := numbers(got.Items[1], want.Items[1])
	return ok && memberOf(got) == memberOf(want) && math.Abs(a-b) <= 1e-13*b
}

// tiesUnderCount allows other members at the same distances.
func tiesUnderCount(got, want resp.Reply, distance map[string]string, anyOrder bool) bool {
	list := func(r resp.Reply) (ds []string) {
		for _, hit := range r.Items {
			ds = append(ds, distance[memberOf(hit)])
		}
		if anyOrder {
			slices.Sort(ds)
		}
		return ds
	}
	return slices.Equal(list(got), list(want))
}

// paired gives a reply WITHSCORES the shape that it has in RESP3.
func paired(r resp.Reply) resp.Reply {
	if len(r.Items) == 0 || r.Items[0].IsAggregate() {
		return r
	}
	pairs := resp.Reply{Kind: '*'}
	for pair := range slices.Chunk(r.Items, 2) {
		pairs.Items = append(pairs.Items, resp.Reply{Kind: '*', Items: pair})
	}
	return pairs
}

// resetSet gives both servers Redis's result, so that an allowed difference
// does not spread.
func resetSet(p *pair, key string, want resp.Reply) {
	p.do("DEL", key)
	for _, item := range want.Items {
		p.do("ZADD", key, item.Items[1].Text, item.Items[0].Text)
	}
}
