package session

import (
	"github.com/footfall/footfall/internal/hllcore"
	"github.com/footfall/footfall/redistest/internal/keyspace"
)

// Settings are the parts of the configuration that can change an answer. Each
// is named as in CONFIG GET.
type Settings struct {
	HashMaxListpackEntries, HashMaxListpackValue int64
	ListMaxListpackSize                          int64
	SetMaxIntsetEntries                          int64
	SetMaxListpackEntries, SetMaxListpackValue   int64
	ZSetMaxListpackEntries, ZSetMaxListpackValue int64
	HLLSparseMaxBytes                            int64
	StreamIdmpDuration, StreamIdmpMaxSize        int64
	StreamNodeMaxEntries                         int64
	MaxMemory                                    int64
	WritableReplica                              bool   // replica-read-only is "no"
	BusyReplyThreshold                           int64  // milliseconds; zero: never
	Events                                       Events // notify-keyspace-events
}

// Events says which keyspace events are published, and on which channels.
type Events struct {
	Classes        keyspace.Class
	ByKey, ByEvent bool

	// The channels that also tell which fields of a hash an event is about.
	FieldsByKey, FieldsByEvent, FieldsByKeyAndEvent, ByField bool
}

var defaultSettings = Settings{
	HashMaxListpackEntries: 512,
	HashMaxListpackValue:   64,
	ListMaxListpackSize:    -2,
	SetMaxIntsetEntries:    512,
	SetMaxListpackEntries:  128,
	SetMaxListpackValue:    64,
	ZSetMaxListpackEntries: 128,
	ZSetMaxListpackValue:   64,
	HLLSparseMaxBytes:      hllcore.SparseMax,
	StreamIdmpDuration:     100,
	StreamIdmpMaxSize:      100,
	StreamNodeMaxEntries:   100,
	BusyReplyThreshold:     5000,
}
