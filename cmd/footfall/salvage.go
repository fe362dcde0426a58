package main

import (
	"context"
	"fmt"

	"github.com/footfall/footfall"
)

var salvageCommand = command{
	name:    "salvage",
	args:    []string{"FROM", "TO"},
	summary: "rescue what is intact in a damaged directory",
	details: `Copies whatever is intact in FROM, a directory or a backup's file, to the new
directory TO, and lists what it could not. It never writes to FROM. If anything
was lost it exits with 1, and TO holds the rest.`,
	prepare: withoutFlags(salvage),
}

func salvage(ctx context.Context, c console, args []string) error {
	from, to := args[0], args[1]
	if err := checkLocal(from, to); err != nil {
		return err
	}
	losses, err := footfall.Salvage(ctx, from, to)
	if err != nil {
		return err
	}
	if len(losses) == 0 {
		fmt.Fprintf(c.out, "Nothing was lost: %q holds all of %q.\n", to, from)
		return nil
	}
	for _, loss := range losses {
		fmt.Fprintln(c.out, "Lost:", text(loss.Problem))
		for _, value := range loss.Values {
			fmt.Fprintln(c.out, "  it touches", text(value))
		}
	}
	fmt.Fprintln(c.out, `
Names in damaged bytes can be missing or misspelt. Later writes were kept, so these
values may be in a state that they never had. If a removal was lost, what it removed
is back: run your recent erasures again.`)
	return fmt.Errorf("some data were lost; %q holds the rest", to)
}
