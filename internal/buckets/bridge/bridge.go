// Package bridge lends a directory what package streak keeps private: whether a
// write is a repeat, which changes nothing and so need not be logged. That package
// sets the variables here as it is loaded. It imports this one, so its own types
// have to appear as any.
package bridge

var (
	// RepeatsDay reports whether a *streak.MemoryStore has the day that a valid
	// streak.SetRequest sets, and keeps it for as long as that asks.
	RepeatsDay func(store, write any, frozen bool) bool

	// RepeatsRecord is RepeatsDay for a call of Record, with its
	// streak.MonthsRequest. For a repeat it returns that call's streak.History.
	RepeatsRecord func(store, write, read any) (history any, repeats bool)

	// RepeatsMark is RepeatsDay for a *streak.MemoryAttendanceStore and a valid
	// streak.MarkRequest.
	RepeatsMark func(store, mark any) bool
)
