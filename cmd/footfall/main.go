// Footfall inspects, exports, backs up, rescues and copies the data of a footfall.DB.
//
//	footfall info [flags] HOME
//	footfall show [flags] HOME WHAT...
//	footfall export [flags] HOME JOB...
//	footfall backup DIR FILE
//	footfall restore FILE DIR
//	footfall salvage FROM TO
//	footfall copy [flags] FROM TO
//
// A HOME is a directory, open or closed, a backup's file, or a Redis URL.
//
// Each command has -help. It exits with 1 and the cause if it fails, and with 2 if
// its arguments are wrong. To install it:
//
//	go install github.com/footfall/footfall/cmd/footfall@latest
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// The exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
)

// A console is where a command reads and writes.
type console struct {
	in         io.Reader
	out, err   io.Writer
	isTerminal bool // err is one
}

// An action does a command, given as many arguments as the command names.
type action func(ctx context.Context, c console, args []string) error

// A command is one word after "footfall".
type command struct {
	name    string
	args    []string // if the last ends in "...", more may follow it
	summary string
	details string

	// prepare declares the command's flags.
	prepare func(*flag.FlagSet) action
}

var commands = []command{
	infoCommand, showCommand, exportCommand, backupCommand, restoreCommand, salvageCommand, copyCommand,
}

// A usageError is an action's complaint about its arguments.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func withoutFlags(a action) func(*flag.FlagSet) action {
	return func(*flag.FlagSet) action { return a }
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// After one signal, a second ends a command that is stuck in a read.
	context.AfterFunc(ctx, stop)
	info, err := os.Stderr.Stat()
	isTerminal := err == nil && info.Mode()&os.ModeCharDevice != 0
	os.Exit(run(ctx, console{os.Stdin, os.Stdout, os.Stderr, isTerminal}, os.Args[1:]))
}

// run returns the exit status.
func run(ctx context.Context, c console, args []string) int {
	if len(args) == 0 {
		printCommands(c.err)
		return exitUsage
	}
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		printCommands(c.out)
		return 0
	}
	for _, cmd := range commands {
		if cmd.name == args[0] {
			return cmd.run(ctx, c, args[1:])
		}
	}
	fmt.Fprintf(c.err, "footfall: there is no command %q\n\n", args[0])
	printCommands(c.err)
	return exitUsage
}

func printCommands(w io.Writer) {
	fmt.Fprintln(w, "Usage:")
	for _, cmd := range commands {
		fmt.Fprintf(w, "  footfall %-20s %s\n", cmd.name+" "+strings.Join(cmd.args, " "), cmd.summary)
	}
	fmt.Fprintln(w, "\nEach command has -help.")
}

func (cmd command) run(ctx context.Context, c console, args []string) int {
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act := cmd.prepare(flags)
	err := flags.Parse(args)
	if err == nil && !cmd.takes(flags.NArg()) {
		err = fmt.Errorf("want %s, after any flags", strings.Join(cmd.args, " and "))
	}
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprintf(c.out, "Usage: footfall %s %s\n\n%s\n", cmd.name, strings.Join(cmd.args, " "), cmd.details)
		flags.SetOutput(c.out)
		flags.PrintDefaults()
		return 0
	case err != nil:
		fmt.Fprintf(c.err, "footfall %s: %v; see -help\n", cmd.name, err)
		return exitUsage
	}

	err = act(ctx, c, flags.Args())
	if _, isUsage := errors.AsType[usageError](err); isUsage {
		fmt.Fprintf(c.err, "footfall %s: %v; see -help\n", cmd.name, err)
		return exitUsage
	}
	if err != nil {
		fmt.Fprintf(c.err, "footfall %s: %s\n", cmd.name, strings.TrimPrefix(err.Error(), "footfall: "))
		return exitFailed
	}
	return 0
}

func (cmd command) takes(args int) bool {
	isOpenEnded := strings.HasSuffix(cmd.args[len(cmd.args)-1], "...")
	return args == len(cmd.args) || isOpenEnded && args > len(cmd.args)
}
