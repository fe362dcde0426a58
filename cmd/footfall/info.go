package main

import (
	"context"
	"fmt"

	"github.com/footfall/footfall/redisstore"
)

var infoCommand = command{
	name:    "info",
	args:    []string{"DIR"},
	summary: "check a directory, and print what it holds",
	details: `Reads and checks all of DIR, as opening it would, and prints what it holds.
It never writes to DIR, so an app may have it open.`,
	prepare: withoutFlags(info),
}

func info(ctx context.Context, c console, args []string) error {
	db, err := openSource(ctx, args[0], redisstore.Config{})
	if err != nil {
		return err
	}
	defer db.Close()
	names, err := db.Names(ctx)
	if err != nil {
		return err
	}
	for _, name := range names {
		fmt.Fprintf(c.out, "%s %q\n", name.Kind, name.Name)
	}
	return nil
}
