package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// argsOf splits a command line at its spaces, and puts place for HOME.
func argsOf(line, place string) []string {
	args := strings.Split(line, " ")
	args[slices.Index(args, "HOME")] = place
	return args
}

func TestShowAndInfo(t *testing.T) {
	inEachHome(t, func(t *testing.T, place string) {
		for line, wants := range map[string][]string{
			"info HOME": {
				"2 months of", "2 days of", "2 roster IDs", "3 visitor sketches", `2 points in indexes "shops\n": 2`,
				`"orders": 2`, `"bikes": 1`, "1 bitmaps 1 sketches", "1 Subs",
			},
			"info -sub acme -sub eu HOME": {"0 months of", "0 bitmaps 0 sketches 1 counters"},
			"info -json HOME":             {`"dropped_bytes":0`, `"points":2`},
			"show HOME names":             {"bitmap - bits counter 1h30m", `index - "shops\n"`, "fleet - bikes sub - acme"},
			"show -json HOME names":       {`{"name":"debt","kind":"counter","ttl_seconds":54`},

			"show -to 2024-11-20 HOME streak ann": {
				"in days: 2 (2024-11-18 to 2024-11-20)", "Rules used: a check-in every day.", "2024-11-19 Tue freeze 2024-11-20 Wed check-in",
			},
			"show -to 2024-11-20 -rest-days Sat,sunday HOME streak ann":          {"in days: 3", "with rest on Saturday, Sunday"},
			"show -to 2024-11-20 -weekly-goal 1 -week-start mon HOME streak ann": {"in weeks: 2", "start on Monday"},
			"show -json -to 2024-11-20 HOME streak ann":                          {`"length":2`, `"freezes":["2024-11-19"]`},
			"show -json HOME streak ann":                                         {`"today_by":"UTC"`, `"current":{"length":0,"unit":"days"}`},
			"show -to 2024-11-20 HOME visitors /home": {
				"2024-11-19 2 2024-11-20 1 distinct on these days 2 views on these days 3 distinct ever 2",
			},
			"show -from 2024-11-19 -to 2024-11-20 HOME actives app": {"empty. 2024-11-19 1 2024-11-20 2 distinct on these days 2"},

			"show -n 1 HOME near shops\n -73 30":  {"The 1 of 2 places", "cake"},
			"show HOME near shops\n 120 30":       {`tea "wifi" "stars"=4.5 data="\x1b[2J\u009b" 96`},
			"show -json HOME near shops\n 120 30": {`"name":"tea","tags":["wifi"]`, `"lon":120.0000`},
			"show -json HOME bitmap bits":         {`"count":2`},
			"show -json HOME sketch seen":         {`"count":3`},
			"show HOME counter debt":              {"-5"},
			"show -n 1 HOME stream orders":        {"last 1 of 2 entries: 2000-0", "lag 1, 1 pending 1000-0", "deliveries 1 with cook"},
			"show -json HOME stream orders":       {`"fields":["item","@tea","n","2"]`, `"consumer":"cook"`},

			"show -sub acme -sub eu HOME counter likes": {"12"},
		} {
			out, said := call(t, 0, "", argsOf(line, place)...)
			wantText(t, out, wants...)
			if strings.ContainsAny(out, "\x1b\u009b") || strings.Contains(line, "-json") && !json.Valid([]byte(out)) {
				t.Errorf("%q printed %q, and said %q", line, out, said)
			}
		}
	})
}

func TestNoEmptyAnswerInSilence(t *testing.T) {
	inEachHome(t, func(t *testing.T, place string) {
		for line, want := range map[string]string{
			"show HOME bitmap typo":                "no value named",
			"show HOME stream typo":                "no value named",
			"show HOME near typo 1 1":              "no index named",
			"show HOME near shops\n 30 120":        "120",
			"show HOME counter orders":             "kind",
			"show -sub typo HOME streak ann":       `no Sub "typo"`,
			"info -sub acme -sub typo HOME":        `no Sub "typo"`,
			"export -sub typo HOME streaks":        `no Sub "typo"`,
			"export HOME fleet typo":               "no fleet named",
			"export HOME index typo":               "no value named",
			"export HOME stream typo":              "no value named",
			"export -sub acme HOME bitmap missing": "no value named",
		} {
			out, said := call(t, exitFailed, "", argsOf(line, place)...)
			if wantText(t, said, want); out != "" {
				t.Errorf("%q printed %q", line, out)
			}
		}
		for _, line := range []string{"show HOME streak typo", "show HOME visitors typo", "show HOME actives typo", "export -sub acme HOME roster"} {
			_, said := call(t, 0, "", argsOf(line, place)...)
			wantText(t, said, "Nothing was found")
		}
	})
}
