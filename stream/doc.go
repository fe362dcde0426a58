// Package stream is an append-only log with consumer groups, with the answers
// of Redis's stream commands.
//
// A [Stream] is one stream key. It lives in memory, or with [Open] also in a
// journal that survives a crash. A [Group] shares its entries among consumers,
// and remembers each as pending until it is acknowledged.
//
// Most programs need only [Stream.Add] and [Group.Consume], which runs a whole
// consumer: reading, acknowledging, taking over from consumers that died, and
// backing off from entries that keep failing or setting them aside.
//
// [Stream.Clone], [Stream.All] and [Stream.WriteTo] each see one moment's state,
// and do not hold up other calls however long the stream is.
//
// Where a read takes a count of entries, zero or less means no limit.
// [Group.AutoClaim] and [Group.Consume] always have one.
package stream
