// Package commands is the handlers of the fake's commands, and their table.
//
// The algorithms belong to the library's other packages. What is here is Redis's
// grammar, its replies, and the order in which it finds faults.
//
// To add a command, write its handler, and put a row in its family's list. A
// handler that edits a key ends with [keyspace.DB.Changed].
package commands

import (
	"slices"
	"strings"
	"sync"

	"github.com/footfall/footfall/redistest/internal/redisinfo"
	"github.com/footfall/footfall/redistest/internal/session"
)

// Table returns every command that the fake has.
var Table = sync.OnceValue(func() *session.Table {
	rows := slices.Concat(
		stringCommands(),
		stringSetCommands(),
		counterCommands(),
		bitCommands(),
		bitfieldCommands(),
		hllCommands(),

		hashCommands(),
		fieldExpiryCommands(),
		fieldOptionCommands(),
		setCommands(),
		listCommands(),
		listPopCommands(),
		zsetCommands(),
		zrangeCommands(),
		zpopCommands(),
		zcombineCommands(),
		collectionScanCommands(),
		randomCommands(),
		sortCommands(),
		geoCommands(),
		geosearchCommands(),

		xaddCommands(),
		xreadCommands(),
		xdelCommands(),
		xgroupCommands(),
		xpendingCommands(),
		xinfoCommands(),

		keyCommands(),
		expiryCommands(),
		databaseCommands(),
		dumpCommands(),
		scriptCommands(),
		functionCommands(),

		scanCommands(),
		transactionCommands(),
		pubsubCommands(),
		connectionCommands(),
		clientCommands(),
		trackingCommands(),
		serverCommands(),
		configCommands(),
		commandCommands(),
		clusterCommands(),
	)
	return session.NewTable(specsOf(rows), func(name string) bool { return redisinfo.HasCommand(name) || isOfModule(name) })
})

// isOfModule reports whether name belongs to a module that comes with Redis 8.
func isOfModule(name string) bool {
	prefix, _, dotted := strings.Cut(name, ".")
	return dotted && slices.Contains([]string{"json", "ft", "ts", "bf", "cf", "cms", "topk", "tdigest"}, prefix)
}

// specsOf returns the specs of rows, and of the HELP that each family has.
func specsOf(rows []command) []session.Spec {
	rows = append(rows, helpCommands(rows)...)
	specs := make([]session.Spec, len(rows))
	for i, row := range rows {
		specs[i] = session.Spec{Name: row.name, Arity: row.arity, Flags: row.flags, Keys: row.keys, Run: row.run, Declared: declaredEffect(row.name)}
	}
	return specs
}

// A command is a [session.Spec] that fits on one line.
type command struct {
	name  string
	arity int
	flags session.Flags
	keys  keyFinder
	run   session.Handler
}

type client = session.Client

const (
	write           = session.Write
	readOnly        = session.ReadOnly
	noScript        = session.NoScript
	blocking        = session.Blocking
	noAuth          = session.NoAuth
	mayReplicate    = session.MayReplicate
	immediate       = session.Immediate
	whileSubscribed = session.WhileSubscribed
	whileBusy       = session.WhileBusy
	noTouch         = session.NoTouch
)
