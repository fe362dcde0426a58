// Package histories checks, with porcupine, that concurrent calls on a directory
// are linearizable: that each could have happened at one moment between its
// start and its return. It is a module of its own, so that the library does not
// depend on the checker.
package histories
