package main

import (
	"encoding/binary"
	"errors"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/tidwall/buntdb"
	"go.etcd.io/bbolt"

	"github.com/footfall/footfall/civil"
	"github.com/footfall/footfall/internal/hllcore"
)

// A kv is an embedded store, as an app would use it in place of a DB.
type kv struct {
	update func(user string, job func(kvTx)) // atomic; it may run job twice
	close  func()

	entries atomic.Uint64 // appended so far
}

// A kvTx reads and writes keys. A missing key is empty.
type kvTx interface {
	get(key string) string
	set(key, value string)
}

// checkIn keeps a bitmap for each user and month, as on Redis.
func (*kv) checkIn(tx kvTx, user string, d civil.Date) (first bool) {
	key := "streak:" + user + ":" + d.String()[:len("2006-01")]
	var month [4]byte
	copy(month[:], tx.get(key))
	days, day := binary.BigEndian.Uint32(month[:]), uint32(1)<<(32-d.Day)
	if days&day == 0 {
		tx.set(key, string(binary.BigEndian.AppendUint32(month[:0], days|day)))
	}
	return days&day == 0
}

// serve does a request. A mark and a visit are a small key each, which is the cheapest
// way to write them, though counting then takes a scan.
func (s *kv) serve(tx kvTx, r request) (first bool) {
	date := r.date.String()
	first = s.checkIn(tx, r.user, r.date)
	tx.set("attend:"+date+":"+string(binary.BigEndian.AppendUint32(nil, uint32(r.id))), "1")
	tx.set("uv:"+r.page+":"+date+":"+r.user, "1")
	id := binary.BigEndian.AppendUint64(nil, s.entries.Add(1))
	tx.set("events:"+string(id), strings.Join(r.fields(), "\x00"))
	return first
}

// A durability is what a write waits for.
type durability int

const (
	syncedAlone    durability = iota // the disk, with one writer
	syncedTogether                   // the disk, with many
	syncedLater                      // nothing
)

var kvs = map[string]func(dir string, d durability) *kv{"pebble": openPebble, "bbolt": openBolt, "buntdb": openBunt}

type pebbleTx struct{ batch *pebble.Batch }

func (tx pebbleTx) set(key, value string) { check(tx.batch.Set([]byte(key), []byte(value), nil)) }

func (tx pebbleTx) get(key string) string {
	value, lent, err := tx.batch.Get([]byte(key))
	if errors.Is(err, pebble.ErrNotFound) {
		return ""
	}
	check(err)
	defer lent.Close()
	return string(value)
}

type silentLogger struct{ pebble.Logger }

func (silentLogger) Infof(string, ...any) {}

// openPebble locks each user, since pebble has no transactions of its own.
func openPebble(dir string, d durability) *kv {
	const bitsPerKey = 10
	options := &pebble.Options{Logger: silentLogger{pebble.DefaultLogger}, CacheSize: 256 << 20, MemTableSize: 64 << 20}
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(bitsPerKey) // later levels inherit it
	db := must(pebble.Open(filepath.Join(dir, "pebble"), options))
	var users [4096]sync.Mutex
	return &kv{close: func() { check(db.Close()) }, update: func(user string, job func(kvTx)) {
		lock := &users[hllcore.Hash(user)%uint64(len(users))]
		lock.Lock()
		defer lock.Unlock()
		batch := db.NewIndexedBatch()
		defer batch.Close()
		job(pebbleTx{batch})
		check(batch.Commit(&pebble.WriteOptions{Sync: d != syncedLater}))
	}}
}

type boltTx struct{ bucket *bbolt.Bucket }

func (tx boltTx) get(key string) string { return string(tx.bucket.Get([]byte(key))) }
func (tx boltTx) set(key, value string) { check(tx.bucket.Put([]byte(key), []byte(value))) }

// openBolt lets many writers share a commit, and does not make them wait for more.
func openBolt(dir string, d durability) *kv {
	options := &bbolt.Options{NoSync: d == syncedLater, NoFreelistSync: true, FreelistType: bbolt.FreelistMapType}
	db := must(bbolt.Open(filepath.Join(dir, "bbolt"), 0o600, options))
	db.MaxBatchSize, db.MaxBatchDelay = writers, time.Millisecond
	commit := db.Update
	if d == syncedTogether {
		commit = db.Batch
	}
	return &kv{close: func() { check(db.Close()) }, update: func(_ string, job func(kvTx)) {
		check(commit(func(tx *bbolt.Tx) error {
			job(boltTx{must(tx.CreateBucketIfNotExists([]byte("app")))})
			return nil
		}))
	}}
}

type buntTx struct{ tx *buntdb.Tx }

func (tx buntTx) get(key string) string {
	value, err := tx.tx.Get(key)
	if !errors.Is(err, buntdb.ErrNotFound) {
		check(err)
	}
	return value
}

func (tx buntTx) set(key, value string) {
	_, _, err := tx.tx.Set(key, value, nil)
	check(err)
}

func openBunt(dir string, d durability) *kv {
	db := must(buntdb.Open(filepath.Join(dir, "buntdb")))
	var config buntdb.Config
	check(db.ReadConfig(&config))
	config.SyncPolicy = buntdb.Always
	if d == syncedLater {
		config.SyncPolicy = buntdb.EverySecond
	}
	check(db.SetConfig(config))
	return &kv{close: func() { check(db.Close()) }, update: func(_ string, job func(kvTx)) {
		check(db.Update(func(tx *buntdb.Tx) error {
			job(buntTx{tx})
			return nil
		}))
	}}
}
