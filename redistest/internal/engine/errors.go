package engine

import (
	"fmt"
	"strings"
)

// A replyError is the whole text of an error reply.
type replyError string

func (e replyError) Error() string { return string(e) }

const (
	errSyntax     replyError = "ERR syntax error"
	errNotInteger replyError = "ERR value is not an integer or out of range"
	errNotFloat   replyError = "ERR value is not a valid float"
	errNoKey      replyError = "ERR no such key"
	errWrongType  replyError = "WRONGTYPE Operation against a key holding the wrong kind of value"
)

// errorf returns an error of the general kind, ERR.
func errorf(format string, args ...any) error {
	return replyError("ERR " + fmt.Sprintf(format, args...))
}

func errArity(name string) error { return errorf("wrong number of arguments for '%s' command", name) }

// errSubcommand is the error for a subcommand's bad arguments.
func errSubcommand(args []string) error {
	return errorf("unknown subcommand or wrong number of arguments for '%s'. Try %s HELP.", args[1], strings.ToUpper(args[0]))
}

// errLacks is the error for something that Redis has and the fake has not.
func errLacks(what string) error {
	return errorf("redistest lacks %s: it is not implemented in this fake", strings.ToUpper(strings.ReplaceAll(what, "|", " ")))
}
