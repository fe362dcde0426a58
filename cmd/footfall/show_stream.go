package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/footfall/footfall/stream"
)

type streamAnswer struct {
	Name   text          `json:"name"`
	Len    int           `json:"len"`
	Last   []streamEntry `json:"last"` // oldest first
	Groups []streamGroup `json:"groups"`
}

type streamEntry struct {
	ID     stream.ID `json:"id"`
	Fields []text    `json:"fields"` // names and values, alternating, as a name may repeat
}

type streamGroup struct {
	Name          text           `json:"name"`
	LastDelivered stream.ID      `json:"last_delivered"`
	Lag           *int64         `json:"lag"` // nil where deletions hide it
	Pending       int            `json:"pending"`
	OldestPending []pendingEntry `json:"oldest_pending"`
}

type pendingEntry struct {
	ID          stream.ID `json:"id"`
	Consumer    text      `json:"consumer"`
	IdleSeconds float64   `json:"idle_seconds"`
	Deliveries  int64     `json:"deliveries"`
}

func (v *viewer) stream(ctx context.Context, args []string) (answer, error) {
	s := v.Stream(args[0])
	info, infoErr := s.Info(ctx)
	last, lastErr := s.RevRange(ctx, stream.MaxID(), stream.ID{}, v.limit)
	if err := cmp.Or(infoErr, lastErr); err != nil {
		return nil, err
	}
	a := streamAnswer{text(args[0]), info.Len, []streamEntry{}, []streamGroup{}}
	for _, entry := range slices.Backward(last) {
		a.Last = append(a.Last, streamEntry{entry.ID, textsOf(entry.Fields)})
	}
	for _, g := range info.Groups {
		pending, err := s.Group(g.Name).Pending(ctx, stream.PendingQuery{Count: v.limit})
		if err != nil {
			return nil, err
		}
		group := streamGroup{text(g.Name), g.LastID, g.Lag, g.Pending, []pendingEntry{}}
		for _, p := range pending {
			group.OldestPending = append(group.OldestPending, pendingEntry{p.ID, text(p.Consumer), p.Idle.Seconds(), p.Deliveries})
		}
		a.Groups = append(a.Groups, group)
	}
	if a.Len == 0 && len(a.Groups) == 0 {
		return a, v.checkName(ctx, args[0])
	}
	return a, nil
}

func (a streamAnswer) print(w io.Writer) {
	fmt.Fprintf(w, "The last %d of %d entries:\n", len(a.Last), a.Len)
	for _, entry := range a.Last {
		fmt.Fprintf(w, "  %s\t%s\t", entry.ID, timeOfID(entry.ID))
		for field := range slices.Chunk(entry.Fields, 2) {
			fmt.Fprintf(w, "%q=%q ", string(field[0]), string(field[1]))
		}
		fmt.Fprintln(w)
	}
	for _, g := range a.Groups {
		lag := "unknown"
		if g.Lag != nil {
			lag = decimal(*g.Lag)
		}
		fmt.Fprintf(w, "Group %s: last delivered %s, lag %s, %d pending\n", g.Name, g.LastDelivered, lag, g.Pending)
		for _, p := range g.OldestPending {
			fmt.Fprintf(w, "  %s\tidle %.1fs\tdeliveries %d\twith %s\n", p.ID, p.IdleSeconds, p.Deliveries, p.Consumer)
		}
		if more := g.Pending - len(g.OldestPending); more > 0 {
			fmt.Fprintf(w, "  and %d more\n", more)
		}
	}
}

// timeOfID returns the time that an ID stands for, or nothing if that is past the year 9999.
func timeOfID(id stream.ID) string {
	const year10000 = 253_402_300_800_000
	if id.Ms >= year10000 {
		return ""
	}
	return isoTime(time.UnixMilli(int64(id.Ms)))
}
