package redisstore

import (
	"slices"
	"testing"

	"github.com/footfall/footfall/geo"
)

// checkChangeDuringSearch changes the nearest member after each of a search's round trips in
// turn. The hits must be those from before the change, or those from after it.
func checkChangeDuringSearch(t *testing.T, b backend) {
	ctx, client, keys := t.Context(), b.client(t), tagged()
	spy, name := spyOn(client), keys.Prefix+"vans"
	reader, writer := must(New(client, keys)).Index(name), must(New(b.client(t), keys)).Index(name)
	park := func(member string, lon float64) {
		must(writer.Set(ctx, member, geo.Point{Lon: lon}, geo.Attrs{Tags: []string{"free"}, Data: member}))
	}
	park("b", 0.2)
	park("c", 0.3)
	free := []geo.Match{geo.Tagged("free")}
	for name, c := range map[string]struct {
		where  []geo.Match
		change func()
	}{
		"loses its tag":          {free, func() { must(writer.SetAttrs(ctx, "a", geo.Attrs{Data: "busy"})) }},
		"goes":                   {free, func() { must(writer.Remove(ctx, "a")) }},
		"goes, with no matching": {nil, func() { must(writer.Remove(ctx, "a")) }},
	} {
		for changeAt, trips := 1, 1; changeAt <= trips; changeAt++ {
			park("a", 0.1)
			trips = 0
			spy.after = func() {
				if trips++; trips == changeAt {
					c.change()
				}
			}
			asked := map[string]int{}
			q := geo.Query{Within: geo.Radius(100 * geo.Kilometer), Limit: 2, Where: c.where, WithAttrs: true}
			if c.where == nil {
				q.Filter = func(member string) bool {
					asked[member]++
					return asked[member] == 1
				}
			}
			var got []string
			for _, h := range must(reader.Search(ctx, q)) {
				got = append(got, h.Attrs.Data)
			}
			if !slices.Equal(got, []string{"a", "b"}) && !slices.Equal(got, []string{"b", "c"}) {
				t.Errorf("a %s after trip %d: the hits have the data %q", name, changeAt, got)
			}
		}
	}
}
