// Package uv counts the unique visitors of pages: for a day, a range of days,
// several pages together, or all time. It can also count them by the hour, and
// count page views beside them; see [Config].
//
// It keeps a HyperLogLog for each page and day, and one more for each page's
// total, as apps do with Redis's PFADD. A range is the union of its days, made
// afresh for each count, so a rolling week shrinks when a busy day leaves it.
//
// In memory, small counts are better than Redis's: nearly always exact up to
// 300 visitors, and within 0.1% at 2,000. Once a count is large it equals
// PFCOUNT's, whose standard error is 0.81%.
//
// # Expiry
//
// With KeepDays set, a day is kept for that many whole days after it ends. A
// visit or a range that reaches an expired day gets [ErrExpired]. Totals
// outlive their days; see [Config] for how to drop those of idle pages.
//
// Each bucket's expiry is fixed when it is written. So give the same KeepDays to
// everything that shares a name; and if you raise it, the older days still go
// on their old schedule, and then read as empty.
//
// # Erasure
//
// [Counter.Forget] erases a page. A sketch cannot forget one visitor. It holds no
// IDs, but it does keep traces of their hashes, which are not salted: about 25
// bits for each of a bucket's first 3,000 visitors in memory, and otherwise the
// highest rank in each of 16,384 registers. So someone who has the data and an ID
// can test whether that ID visited, almost surely while the bucket is small. Set
// KeepDays and KeepTotalDays to bound how long the traces last. An hour's last as
// long as KeepHours says.
package uv
