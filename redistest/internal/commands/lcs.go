package commands

import (
	"slices"

	"github.com/footfall/footfall/redistest/internal/resp"
)

func lcs(c *client, args []string) error {
	a, errA := lookup[*str](c, args[1])
	b, errB := lookup[*str](c, args[2])
	if errA != nil || errB != nil {
		return errorf("The specified keys must contain string values")
	}
	o, err := parseLCSOptions(args[3:])
	if err != nil {
		return err
	}
	const cellSize = 4
	if (a.len()+1)*(b.len()+1)*cellSize > resp.MaxBulk {
		return errorf("Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len")
	}

	text := a.bytes()
	runs := commonRuns(text, b.bytes())
	var common []byte
	for _, run := range slices.Backward(runs) {
		common = append(common, text[run.inA:run.inA+run.length]...)
	}
	switch {
	case o.indexes:
		c.Out.Map(2)
		o.replyRuns(c.Out.Key("matches"), runs)
		c.Out.Key("len").Count(len(common))
	case o.length:
		c.Out.Count(len(common))
	default:
		c.Out.Bytes(common)
	}
	return nil
}

type lcsOptions struct {
	length, indexes, runLengths bool
	shortest                    int64
}

func parseLCSOptions(opts options) (o lcsOptions, err error) {
	for opts.more() && err == nil {
		switch name := opts.name(); {
		case name == "len":
			o.length = true
		case name == "idx":
			o.indexes = true
		case name == "withmatchlen":
			o.runLengths = true
		case name == "minmatchlen" && opts.more():
			o.shortest, err = parseInt(opts.next())
		default:
			err = errSyntax
		}
	}
	if err == nil && o.length && o.indexes {
		err = errorf("If you want both the length and indexes, please just use IDX.")
	}
	return o, err
}

func (o lcsOptions) replyRuns(out *resp.Writer, runs []commonRun) {
	runs = slices.DeleteFunc(runs, func(run commonRun) bool { return int64(run.length) < o.shortest })
	out.Array(len(runs))
	for _, run := range runs {
		if o.runLengths {
			out.Array(3)
		} else {
			out.Array(2)
		}
		for _, start := range []int{run.inA, run.inB} {
			out.Array(2)
			out.Count(start)
			out.Count(start + run.length - 1)
		}
		if o.runLengths {
			out.Count(run.length)
		}
	}
}

// A commonRun is a stretch of bytes that two strings share, and where it starts in each.
type commonRun struct{ inA, inB, length int }

// commonRuns returns a longest common subsequence, last run first. Of equally
// long ones it picks Redis's, which drops bytes from the end of b first.
func commonRuns(a, b []byte) []commonRun {
	table := make([]uint32, (len(a)+1)*(len(b)+1))
	longest := func(i, j int) *uint32 { return &table[i*(len(b)+1)+j] } // for a[:i] and b[:j]
	for i := range a {
		for j := range b {
			if a[i] == b[j] {
				*longest(i+1, j+1) = *longest(i, j) + 1
			} else {
				*longest(i+1, j+1) = max(*longest(i, j+1), *longest(i+1, j))
			}
		}
	}
	var runs []commonRun
	for i, j := len(a), len(b); i > 0 && j > 0; {
		length := 0
		for i > 0 && j > 0 && a[i-1] == b[j-1] {
			i, j, length = i-1, j-1, length+1
		}
		switch {
		case length > 0:
			runs = append(runs, commonRun{i, j, length})
		case *longest(i-1, j) > *longest(i, j-1):
			i--
		default:
			j--
		}
	}
	return runs
}
