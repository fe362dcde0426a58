package redisstore

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/footfall/footfall/internal/engine"
	"github.com/footfall/footfall/internal/kind/roster"
	"github.com/footfall/footfall/internal/kind/streams"
	"github.com/footfall/footfall/redisstore/internal/transfer"
	"github.com/footfall/footfall/redisstore/internal/wire"
)

// scan calls visit with batches of the keys of s and its Subs that wanted lets through.
func (s *redisSide) scan(ctx context.Context, wanted func(key string) bool, visit func(node *wire.Client, keys []string) error) error {
	return s.server.client.ScanKeys(ctx, s.server.layout.NamesGlob(s.space), "", func(node *wire.Client, keys []string) error {
		keys = slices.DeleteFunc(keys, func(key string) bool { return !wanted(key) })
		if len(keys) == 0 {
			return nil
		}
		return visit(node, keys)
	})
}

// eachGlimpse is scan, with a look at each key that still exists.
func (s *redisSide) eachGlimpse(ctx context.Context, wanted func(key string) bool, visit func(node *wire.Client, g glimpse) error) error {
	return s.scan(ctx, wanted, func(node *wire.Client, keys []string) error {
		glimpses, err := glance(ctx, node, keys)
		if err != nil {
			return err
		}
		for _, g := range glimpses {
			if g.ofType == absent {
				continue
			}
			if err := visit(node, g); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *redisSide) Survey(ctx context.Context, _ engine.Deadline, visit func(transfer.Found)) error {
	matched := map[string]bool{}
	err := s.eachGlimpse(ctx, func(string) bool { return true }, func(node *wire.Client, g glimpse) (err error) {
		f := transfer.Found{Label: g.key, Type: g.ofType, Items: 1}
		if b, ok := s.bucketAt(g.key); ok {
			matched[b.pattern] = true
			f.Key, f.Fault = b.job, b.check(g)
		} else if err := s.identify(ctx, node, g, &f); err != nil {
			return err
		}
		visit(f)
		return nil
	})
	if err != nil {
		return err
	}
	for i, r := range s.roles {
		fault := s.families[i].Listable()
		// A Sub need not use every job that its app has a pattern for.
		if r.pattern != "" && !matched[r.pattern] && (s.space == "" || !r.inLayout) {
			fault = fmt.Errorf("%w: no key fits the pattern %q", ErrConfig, r.pattern)
			matched[r.pattern] = true // it may have been given twice
		}
		if fault != nil {
			visit(transfer.Found{Key: r.kind.Key(s.space, ""), Fault: fault})
		}
	}
	return nil
}

// identify says what a key is that is no bucket.
func (s *redisSide) identify(ctx context.Context, node *wire.Client, g glimpse, f *transfer.Found) error {
	keys := s.server.layout
	space := keys.SpaceOf(g.key)
	f.Key.Space = space
	if job, ok := s.listAt(g.key); ok {
		if items, isJobs, err := s.itemsOf(ctx, node, job, g); isJobs || err != nil {
			f.Key, f.Items = job, items
			return err
		}
	}
	isOurs := g.ofType == "hash" && keys.IsAttrs(g.key) // those go with their index
	if keys.MayBeScratch(space, g.key) {
		left, err := node.Int(ctx, "pttl", g.key)
		if err != nil {
			return err
		}
		isOurs = left != noExpiry
	}
	name, isName := keys.NameIn(space, g.key)
	switch kind := g.kind(); {
	case isOurs:
		f.Label = ""
	case isName && kind != nil:
		f.Key, f.Guessed = kind.Key(space, name), kind != streams.Kind
	}
	return nil
}

// itemsOf takes a key in the place of a roster's or a fleet's. It may be the app's own instead.
func (s *redisSide) itemsOf(ctx context.Context, node *wire.Client, job engine.Key, g glimpse) (items int, isJobs bool, err error) {
	if job.Kind == roster.Kind {
		if g.ofType != "hash" {
			return 0, false, nil
		}
		reply, err := node.Do(ctx, "hmget", g.key, "len")
		if err != nil {
			return 0, false, err
		}
		text, _ := reply.At(0).OptionalText()
		n, parseErr := strconv.ParseFloat(text, 64) // an old Redis wrote "1e+8"
		return int(n), parseErr == nil, nil
	}
	fleet := s.server.layout.Fleet(job)
	if g.key == fleet.States {
		return 1, g.ofType == "hash", nil
	}
	states, err := node.Do(ctx, "type", fleet.States)
	return 0, err == nil && states.Text() == "hash", err
}

func (s *redisSide) Obstacles(ctx context.Context, jobs map[engine.Key]bool, found func(error)) error {
	if len(jobs) == 0 {
		return nil
	}
	isOfJob := func(key string) bool {
		b, isBucket := s.bucketAt(key)
		list, _ := s.listAt(key)
		return isBucket && jobs[b.job] || jobs[list]
	}
	return s.eachGlimpse(ctx, isOfJob, func(node *wire.Client, g glimpse) error {
		if b, ok := s.bucketAt(g.key); ok {
			if err := b.check(g); err != nil {
				found(fmt.Errorf("in the target, %w", err))
			}
			return nil
		}
		job, _ := s.listAt(g.key)
		_, isJobs, err := s.itemsOf(ctx, node, job, g)
		if err == nil && !isJobs {
			found(fmt.Errorf("in the target, %w", wire.WrongType(g.key, fmt.Errorf("it is a %v of the app's, where the %v would go", g, job))))
		}
		return err
	})
}
