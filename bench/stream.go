package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/footfall/footfall/stream"
)

// events returns n entries of three fields, such as devices send.
func events(n int) [][]string {
	all := make([][]string, n)
	for i := range all {
		all[i] = []string{"device", "dev-" + strconv.Itoa(1000+i%9000), "temp", strconv.Itoa(i % 40), "status", "online"}
	}
	return all
}

func streamOf(events [][]string) *stream.Stream {
	s := new(stream.Stream)
	for _, fields := range events {
		must(s.Add(fields...))
	}
	return s
}

// readAndAck takes one batch of a group, and returns it.
func readAndAck(g stream.Group, ids []stream.ID) []stream.Delivery {
	batch := must(g.Read("worker", stream.ReadOptions{Count: len(ids)}))
	for i, d := range batch {
		ids[i] = d.ID
	}
	must(g.Ack(ids[:len(batch)]...))
	return batch
}

func (b *bench) streams() {
	const batchSize = 100
	all := events(20_000)
	s := streamOf(all)
	var adds [][]any
	for _, fields := range all {
		adds = append(adds, command(fields, "XADD", "events", "*"))
	}
	load := func() { b.redis.pipeline(slices.Values(adds)) }
	load()
	b.time(workload{
		name: "add a stream entry of three fields", items: len(all), headline: true, timed: []string{"xadd"},
		ours: side{run: func() { s = streamOf(all) }, answer: func() string {
			var text strings.Builder
			for e := range s.All() {
				fmt.Fprintln(&text, e.Fields.Get("device"), e.Fields.Get("temp"), e.Fields.Get("status"))
			}
			return text.String()
		}},
		redis: side{reset: func() { b.redis.do("DEL", "events") }, run: load, answer: func() string {
			var text strings.Builder
			for _, e := range must(b.redis.XRange(b.ctx, "events", "-", "+").Result()) {
				fmt.Fprintln(&text, e.Values["device"], e.Values["temp"], e.Values["status"])
			}
			return text.String()
		}},
	})

	var outcome struct {
		read, pending int
		last          string
	}
	g := s.Group("workers")
	check(g.Create(stream.Position{}))
	b.redis.do("XGROUP", "CREATE", "events", "workers", "0")
	b.time(workload{
		name: "read and acknowledge a stream entry, in calls of 100", items: len(all), timed: []string{"xreadgroup", "xack"},
		ours: side{reset: func() { check(g.SetID(stream.Position{})) }, answer: show(&outcome), run: func() {
			ids := make([]stream.ID, batchSize)
			for outcome.read = 0; outcome.read < len(all); outcome.read += batchSize {
				outcome.last = readAndAck(g, ids)[batchSize-1].Fields.Get("device")
			}
			outcome.pending = must(g.Info()).Pending
		}},
		redis: side{reset: func() { b.redis.do("XGROUP", "SETID", "events", "workers", "0") }, answer: show(&outcome), run: func() {
			ids := make([]string, batchSize)
			args := &redis.XReadGroupArgs{Group: "workers", Consumer: "worker", Streams: []string{"events", ">"}, Count: batchSize, Block: -1}
			for outcome.read = 0; outcome.read < len(all); outcome.read += batchSize {
				batch := must(b.redis.XReadGroup(b.ctx, args).Result())[0].Messages
				for i, m := range batch {
					ids[i] = m.ID
				}
				b.redis.do(command(ids, "XACK", "events", "workers")...)
				outcome.last = fmt.Sprint(batch[batchSize-1].Values["device"])
			}
			outcome.pending = int(must(b.redis.XPending(b.ctx, "events", "workers").Result()).Count)
		}},
	})

	n := float64(len(all))
	b.weigh("stream entry, three fields", func() size {
		return size{ours: heapOf(1, func() *stream.Stream { return streamOf(all) }) / n}
	}, func() float64 { return b.redis.bytesOf("events") / n })
}
