package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/footfall/footfall"
)

var infoCommand = command{
	name:    "info",
	args:    []string{"DIR"},
	summary: "check a directory, and print what it holds",
	details: `Reads and checks all of DIR, as opening it would, and prints what it holds.
It never writes to DIR, so an app may have it open.`,
	prepare: withoutFlags(info),
}

// maxNames is how many names of each kind are listed.
const maxNames = 20

func info(ctx context.Context, c console, args []string) error {
	db, err := footfall.Load(args[0], footfall.Config{})
	if err != nil {
		return err
	}
	defer db.Close()

	s := db.Stats()
	fmt.Fprintf(c.out, "%q is sound, and holds:\n", args[0])
	w := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(w, "%d\t  months of users' check-ins\n", s.StreakMonths)
	fmt.Fprintf(w, "%d\t  days of attendance\n", s.AttendanceDays)
	fmt.Fprintf(w, "%d\t  roster IDs\n", s.RosterIDs)
	fmt.Fprintf(w, "%d\t  visitor sketches\n", s.VisitorSketches)

	fmt.Fprintf(w, "%d\t  points in indexes\n", s.Points)
	indexErr := list(ctx, w, db.IndexNames, func(name string) (int, error) { return db.Index(name).Len(ctx) })
	fmt.Fprintf(w, "%d\t  entries in streams\n", s.StreamEntries)
	streamErr := list(ctx, w, db.StreamNames, func(name string) (int, error) { return db.Stream(name).Len(ctx) })
	fmt.Fprintf(w, "%d\t  members of fleets\n", s.FleetMembers)
	fleetErr := list(ctx, w, db.FleetNames, func(name string) (members int, err error) {
		for _, err = range db.Fleet(name).All(ctx) {
			members++
		}
		return members, err
	})
	return errors.Join(indexErr, streamErr, fleetErr, w.Flush())
}

// list writes a line for each of the first few values of one kind.
func list(ctx context.Context, w io.Writer, listNames func(context.Context) ([]string, error), size func(name string) (int, error)) error {
	names, err := listNames(ctx)
	if err != nil {
		return err
	}
	for _, name := range names[:min(len(names), maxNames)] {
		n, err := size(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "\t    %q: %d\n", name, n)
	}
	if len(names) > maxNames {
		fmt.Fprintf(w, "\t    and %d more\n", len(names)-maxNames)
	}
	return nil
}
