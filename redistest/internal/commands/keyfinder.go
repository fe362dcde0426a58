package commands

import (
	"slices"
	"strconv"
	"strings"
)

// A keyFinder picks the keys out of a call that has the right arity, but may be
// wrong in any other way.
type keyFinder = func(args []string) []string

func firstKey(args []string) []string { return args[1:2] }
func allKeys(args []string) []string  { return args[1:] }

// keyRange finds every step'th argument from first to last. A negative last
// counts from the end.
func keyRange(first, last, step int) keyFinder {
	return func(args []string) []string {
		end := last + 1
		if last < 0 {
			end += len(args)
		}
		if step == 1 {
			return args[first:end]
		}
		var keys []string
		for i := first; i < end; i += step {
			keys = append(keys, args[i])
		}
		return keys
	}
}

// countedKeys finds the keys that follow their number, which is args[at]. Redis
// is laxer about that number here than in the command itself.
func countedKeys(at int) keyFinder {
	return func(args []string) []string {
		rest := args[at+1:]
		number := strings.TrimLeft(args[at], cSpaces)
		trailing := strings.TrimLeft(strings.TrimPrefix(number, "+"), "0123456789")
		n, err := strconv.Atoi(strings.TrimSuffix(number, trailing))
		if err != nil || n < 0 || n > len(rest) {
			return nil
		}
		return rest[:n]
	}
}

func bothKeys(a, b keyFinder) keyFinder {
	return func(args []string) []string { return slices.Concat(a(args), b(args)) }
}

// radiusKeys finds the keys of a GEORADIUS whose options start at args[from].
func radiusKeys(from int) keyFinder {
	return func(args []string) []string {
		keys := firstKey(args)
		for opts := options(args[from:]); len(opts) >= 2; {
			if name := opts.name(); name == "store" || name == "storedist" {
				keys = []string{args[1], opts.next()}
			}
		}
		return keys
	}
}
