// Package journal keeps values in one file, as a checkpoint and the records of
// what has changed since. It knows nothing of what either holds.
//
// A checkpoint is only ever written to a new file that is then renamed into
// place, so a crash can tear nothing but the records that were not yet synced.
//
//	frame.go, reader.go, load.go  the file's format, and telling a tear from damage
//	commit.go, write.go           how writers share a sync
//	room.go                       how writes resume in a full file or on a full disk
//	saver.go, checkpoint.go       how the file is replaced while writes go on
//	follow.go                     reading beside the writer, and taking its place
//	salvage.go                    reading what is intact in a damaged file
//	fs.go, os.go                  the file system, which tests replace
//
// The usual libraries do not fit. tidwall/wal has no checksums and no lock, and
// refuses a log whose last record is torn; bbolt syncs twice for each commit,
// risks the whole file if told to sync less often, and never shrinks it.
package journal
