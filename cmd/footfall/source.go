package main

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/footfall/footfall"
	"github.com/footfall/footfall/internal/engine"
	homes "github.com/footfall/footfall/internal/home"
	"github.com/footfall/footfall/redisstore"
)

const aboutHome = `HOME is a directory, open or closed, a backup's file, or a redis:// or rediss://
URL. It is only read. A password can come from ` + passwordVariable + `.`

// A source is the flags that say where in a HOME to look.
type source struct {
	subs []string // outermost first
	keys redisstore.Config
}

func (s *source) declare(flags *flag.FlagSet) {
	flags.Func("sub", "look in the Sub with this `prefix`; repeat it for a Sub in a Sub", appendTo(&s.subs))
	flags.StringVar(&s.keys.Prefix, "prefix", "", "on Redis, the app's Config.Prefix")
	flags.StringVar(&s.keys.StreakPattern, "streaks", "", "on Redis, the app's Config.StreakPattern")
	flags.StringVar(&s.keys.AttendancePattern, "attendance", "", "on Redis, the app's Config.AttendancePattern")
	flags.StringVar(&s.keys.VisitorsPattern, "visitors", "", "on Redis, the app's Config.VisitorsPattern")
	flags.StringVar(&s.keys.TotalPattern, "totals", "", "on Redis, the app's Config.TotalPattern")
}

// A space is the part of a home that a command looks in.
type space struct {
	*footfall.DB
	home home
	subs []string
}

// open returns a space, whose home the caller must close.
func (s *source) open(ctx context.Context, place string) (space, error) {
	k := s.keys
	if !isURL(place) && k.Prefix+k.StreakPattern+k.AttendancePattern+k.VisitorsPattern+k.TotalPattern != "" {
		return space{}, usagef("-prefix and the patterns describe keys, but HOME is not on Redis")
	}
	h, err := openSource(ctx, place, s.keys)
	if err != nil {
		return space{}, err
	}
	db := h.DB
	for _, prefix := range s.subs {
		db = db.Sub(prefix)
	}
	return space{db, h, s.subs}, nil
}

func (s space) isOnRedis() bool { return s.home.client != nil }

func (s space) readers() homes.Home { return (*homes.DB)(s.DB).Home() }

func (s space) key(kind *engine.Kind, name string) engine.Key {
	return kind.Key((*homes.DB)(s.DB).Space(), name)
}

// checkSubs refuses a Sub that holds nothing, which is most likely misspelt. Like
// checkName it goes through every key, so it is for when an answer is empty.
func (s space) checkSubs(ctx context.Context) error {
	db := s.home.DB
	for _, prefix := range s.subs {
		subs, err := db.Subs(ctx)
		if err != nil {
			return err
		}
		if !slices.Contains(subs, prefix) {
			return fmt.Errorf("there is no Sub %q%s", prefix, s.hint())
		}
		db = db.Sub(prefix)
	}
	return nil
}

// checkName refuses a name that has no value.
func (s space) checkName(ctx context.Context, name string) error {
	names, err := s.Names(ctx)
	if err != nil || slices.ContainsFunc(names, func(n footfall.Name) bool { return n.Name == name }) {
		return err
	}
	return s.missing(ctx, "value", name)
}

func (s space) missing(ctx context.Context, what, name string) error {
	if err := s.checkSubs(ctx); err != nil {
		return err
	}
	return fmt.Errorf(`there is no %s named %q; "footfall show HOME names" lists what there is`, what, name)
}

// noteEmpty says that a job had nothing, as looking in the wrong place gives the same answer.
func (s space) noteEmpty(ctx context.Context, c console) error {
	if err := s.checkSubs(ctx); err != nil {
		return err
	}
	fmt.Fprintf(c.err, "Nothing was found. What is in a Sub needs -sub%s.\n", s.hint())
	return nil
}

func (s space) hint() string {
	if s.isOnRedis() {
		return "; on Redis, -prefix and the patterns must be the app's"
	}
	return ""
}

// A topic is one of the things that show or export can be asked for.
type topic[F any] struct {
	usage   string // its word, and then its arguments
	summary string
	do      F
}

// findTopic returns the topic that args start with, if the rest suit it.
func findTopic[F any](topics []topic[F], args []string) (topic[F], error) {
	var words []string
	for _, t := range topics {
		usage := strings.Fields(t.usage)
		switch {
		case usage[0] != args[0]:
			words = append(words, usage[0])
		case len(usage) != len(args):
			return t, usagef("want HOME %s, after any flags", t.usage)
		default:
			return t, nil
		}
	}
	return topic[F]{}, usagef("after HOME, want one of %s", strings.Join(words, ", "))
}

func listTopics[F any](topics []topic[F]) string {
	var list strings.Builder
	for _, t := range topics {
		fmt.Fprintf(&list, "  %-22s %s\n", t.usage, t.summary)
	}
	return list.String()
}
