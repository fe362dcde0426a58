package redistest_test

import (
	"regexp"
	"slices"
)

// collectionKeys are the keys whose contents TestDifferentialCollections compares.
var collectionKeys = split("H1 H2 S1 S2 S3 L1 L2 z1 z2")

var _ = addFamily(family{
	keys: map[string][]string{"$hash": split("H1 H1 H2"), "$set": split("S1 S2 S3"), "$list": split("L1 L1 L2")},
	pools: map[string][]string{
		"$collection": collectionKeys,
		"$hashfield":  split(`a b c d e f "" 1 field`),
		"$item":       split(`a b c d 1 2 3 -7 10 1 2 1.5 007 "" "\xff" 9223372036854775807`),
		"$small":      split("0 1 2 3 4 5 6 -7 10 300 -70000"),
		"$lifetime":   split("1 1 1 1 1 0"), // see spreadLifetimes
		"$second":     split("4000000000 4000000001 4000000002 4000000003 5"),
		"$milli":      split("4000000000000 4000000001000 4000000001500 4000000002999 5"),
		"$timeout":    split("0 1 0.5 1e3"),
		"$lookup":     split("w_* w_* r_*->f r_*-> # nosort"),
		"$weight":     split("w_a w_b w_1 w_2 w_3"),
		"$record":     split("r_a r_b r_1 r_2"),
	},
	loosenesses: []looseness{
		{"undefinedOrder", "HKEYS HVALS SMEMBERS SUNION SINTER SDIFF", undefinedOrder},
		{"printedDigits", "ZPOPMIN ZPOPMAX ZMPOP ZUNION ZINTER ZDIFF", printedDigits},
	},
	fill: map[string]int{
		"HSET $hash { $many $long }": 100, "SADD $set { ( $many | $rank ) }": 250, "RPUSH $list { $many }": 200,
	},
	dumps: []string{"HKEYS $key", "HVALS $key", "SMEMBERS $key", "LRANGE $key 0 -1"},
	adjust: func(_ *generator, args []string) bool {
		// Redis refuses a number of keys like "01", but still tracks that many.
		counts := slices.Contains(split("ZUNION ZINTER ZDIFF ZINTERCARD SINTERCARD"), args[0])
		return !counts || len(args) < 2 || !sloppyNumber.MatchString(args[1])
	},
})

var sloppyNumber = regexp.MustCompile(`^[ +0]\d|^\d+\D`)
