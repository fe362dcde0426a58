package redistest_test

import (
	"slices"
	"strings"

	"github.com/footfall/footfall/redistest/internal/resp"
)

var _ = addFamily(family{
	pools: map[string][]string{
		"$word":   split("ohmytext mynewtext abcabcab bacbacba aaaa"),
		"$digest": split("e6c632b61e964e1f 9555E8555C62DCFD 2d06800538d394c2 0000000000000000"), // of a, hello and ""
		"$payload": split(`"\x00\xc1,\x01\x0e\x00\xe7\x19\xb9\x8d6\xb1Ha"
			"\x11\x17\x17\x00\x00\x00\x04\x00\x81a\x02\x831.5\x04\x81b\x02\x83inf\x04\xff\x0e\x00\xb9\xa1\xe0ZC\xe5\xc2C"`),
	},
	adjust: func(_ *generator, args []string) bool {
		switch {
		case len(args) < 3:
		case args[0] == "MSETEX":
			// The grammar spells the count, so that it is not taken for a TTL.
			args[1] = strings.NewReplacer("one", "1", "two", "2").Replace(args[1])
			return !slices.ContainsFunc(args, isEarlyTime) // Redis drops such keys when it gets to them
		case args[0] == "RESTORE":
			ttl, _ := resp.ParseInt(args[2])
			return ttl <= 0 || ttl > 1e9
		case args[0] == "SET" && slices.Contains(args, "GET"):
			return !hasBadDigest(args) // Redis answers such a command twice
		}
		return true
	},
})

// isEarlyTime reports whether arg is the smaller kind of number that untime draws.
func isEarlyTime(arg string) bool {
	n, _ := resp.ParseInt(arg)
	return 1e7 <= n && n < 2e9
}

func hasBadDigest(args []string) bool {
	for i, arg := range args[1:] {
		if strings.HasPrefix(args[i], "IFD") && len(arg) != 16 {
			return true
		}
	}
	return false
}
