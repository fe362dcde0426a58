package main

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/geo"
	"github.com/footfall/footfall/hll"
	"github.com/footfall/footfall/internal/testkit/contract"
	"github.com/footfall/footfall/internal/testkit/realredis"
	"github.com/footfall/footfall/internal/testkit/redisproc"
	"github.com/footfall/footfall/redisstore"
)

func TestOnACluster(t *testing.T) {
	addrs := realredis.StartCluster(t, redisproc.Redis).Addrs()
	t.Run("report", func(t *testing.T) { checkReport(t, addrs) })
	t.Run("answers", func(t *testing.T) { checkAnswers(t, addrs) })
}

func checkReport(t *testing.T, addrs []string) {
	o := smallTown(t)
	var embedded, clustered strings.Builder
	if err := run(t.Context(), &embedded, o); err != nil {
		t.Fatal(err)
	}
	o.redis = strings.Join(addrs, ",")
	if err := run(t.Context(), &clustered, o); err != nil || clustered.String() != embedded.String() {
		t.Errorf("on a cluster the error is %v and the report:\n%s\nEmbedded:\n%s", err, &clustered, &embedded)
	}
	o.redis = addrs[0]
	if err := run(t.Context(), io.Discard, o); err == nil || !strings.Contains(err.Error(), "cluster client") {
		t.Errorf("one address of a cluster gives the error %v", err)
	}
}

func checkAnswers(t *testing.T, addrs []string) {
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: addrs, ReadTimeout: time.Minute})
	defer client.Close()
	ctx := t.Context()
	here := contract.Must(newCity(civil.Clock{}, footfall.New(footfall.Config{}), "shops"))
	there := contract.Must(newCity(civil.Clock{}, contract.Must(redisstore.New(client, redisstore.Config{Prefix: "answers:"})), "shops"))
	venues, checkIns := town()
	for _, c := range []*city{here, there} {
		if err := c.load(ctx, venues, checkIns); err != nil {
			t.Fatal(err)
		}
	}

	for user := range here.users {
		dates := func(c *city) []civil.Date {
			return slices.Collect(contract.Must(c.streaks.Calendar(ctx, user, c.first, c.last)).Dates())
		}
		if !slices.Equal(dates(here), dates(there)) {
			t.Errorf("the calendars of user %s differ", user)
		}
	}
	for d := here.first; d.Compare(here.last) <= 0; d = d.AddDays(1) {
		users := func(c *city) []byte { return contract.Must(c.actives.Any(ctx, activeScope, d, d)).Bytes() }
		retained := func(c *city) []int64 { return contract.Must(c.actives.Retention(ctx, activeScope, d, d.AddDays(6))) }
		if !bytes.Equal(users(here), users(there)) || !slices.Equal(retained(here), retained(there)) {
			t.Errorf("the attendance from %v differs", d)
		}
	}

	visitors := map[string][]string{}
	for _, in := range checkIns {
		visitors[in.Venue] = append(visitors[in.Venue], in.User)
	}
	inexact := map[*city]int{}
	for _, v := range venues {
		q := geo.Query{Center: v.Point, Limit: 10}
		if !slices.Equal(contract.Must(here.shops.Search(ctx, q)), contract.Must(there.shops.Search(ctx, q))) {
			t.Errorf("the shops near venue %s differ", v.ID)
		}
		var sketch hll.Sketch
		sketch.Add(visitors[v.ID]...)
		exact := int64(len(slices.Compact(slices.Sorted(slices.Values(visitors[v.ID])))))
		for _, c := range []*city{here, there} {
			n := contract.Must(c.visitors.Total(ctx, v.ID))
			if c == there && n != sketch.Count() {
				t.Errorf("venue %s has %d visitors, but one sketch of them counts %d", v.ID, n, sketch.Count())
			}
			if n != exact {
				inexact[c]++
			}
		}
	}
	t.Logf("%d users, %d days, %d venues; inexact visitor totals: %d embedded, %d on the cluster",
		len(here.users), here.last.Sub(here.first)+1, len(venues), inexact[here], inexact[there])
}
