package commands

import (
	"strings"

	"github.com/footfall/footfall/redistest/internal/session"
)

type replyError = session.Error

const (
	errSyntax     replyError = "ERR syntax error"
	errNotInteger replyError = "ERR value is not an integer or out of range"
	errNotFloat   replyError = "ERR value is not a valid float"
	errNoKey      replyError = "ERR no such key"
	errWrongType  replyError = "WRONGTYPE Operation against a key holding the wrong kind of value"
)

// The session's errors, which nearly every handler needs.
var (
	errorf   = session.Errorf
	errArity = session.ErrArity
	errLacks = session.ErrLacks
)

// errSubcommand is the error for a subcommand's bad arguments.
func errSubcommand(args []string) error {
	return errorf("unknown subcommand or wrong number of arguments for '%s'. Try %s HELP.", args[1], strings.ToUpper(args[0]))
}
