package main

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/footfall/footfall/internal/testkit/contract"
)

func TestExportCSV(t *testing.T) {
	inEachHome(t, func(t *testing.T, place string) {
		for job, want := range map[string][]string{
			"streaks": {
				"user,date,kind", "'=1+1,2024-11-30,check-in", "ann,2024-11-15,check-in", "ann,2024-11-18,check-in",
				"ann,2024-11-19,freeze", "ann,2024-11-20,check-in",
			},
			"attendance": {"scope,date,user", "app,2024-11-19,7", "app,2024-11-20,7", "app,2024-11-20,9"},
			"visitors": {
				"page,kind,when,count", "/home,day,2024-11-19,2", "/home,day,2024-11-20,1", "/home,total,,2",
				"/home,views,2024-11-19,2", "/home,views,2024-11-20,1",
			},
			"roster": {"id,user", "1,'+ann"},
			"stream orders": {
				"id,time,field,value", "1000-0,1970-01-01T00:00:01.000Z,item,'@tea", "1000-0,1970-01-01T00:00:01.000Z,n,2",
				`2000-0,1970-01-01T00:00:02.000Z,item,"'""\x1b[2J"""`,
			},
			"bitmap bits": {"offset", "3", "70"},
			"counters":    {"name,value", "debt,-5"},
		} {
			out, _ := call(t, 0, "", argsOf("export HOME "+job, place)...)
			got := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
			if slices.Sort(got[1:]); !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", job, got, want)
			}
		}
		out, _ := call(t, 0, "", "export", place, "fleet", "bikes")
		if !regexp.MustCompile(`\nbo,-73\.[45]\d*,40\.[45]\d*,2024-11-19T12:00:00.000Z,,\[\],"\[""free""\]",\{\},\n$`).MatchString(out) {
			t.Errorf("the fleet is %q", out)
		}
	})
}

func TestExportGeoJSON(t *testing.T) {
	inEachHome(t, func(t *testing.T, place string) {
		out, _ := call(t, 0, "", "export", place, "index", "shops\n")
		var collection struct {
			Features []struct {
				Geometry struct{ Coordinates [2]float64 }
			}
		}
		noError(t, json.Unmarshal([]byte(out), &collection))
		if len(collection.Features) != 2 || math.Abs(collection.Features[0].Geometry.Coordinates[1]-30) > 1e-5 {
			t.Errorf("got %s", out)
		}
		wantText(t, out, `{"name":"cake"}`, `{"name":"tea","tags":["wifi"],"numbers":{"stars":4.5},"data":"\u001b[2J\u009b"}`)
	})
}

func TestExportOfAnEmptyValueBlamesNoFlag(t *testing.T) {
	dir, db := openDir(t)
	contract.Must(db.Bitmap("zeros").Set(t.Context(), 9, false))
	if out, said := call(t, 0, "", "export", dir, "bitmap", "zeros"); out != "offset\n" || said != "" {
		t.Errorf("got %q, and the note %q", out, said)
	}
	_, said := call(t, 0, "", "export", "-sub", "acme", dir, "streaks")
	wantText(t, said, "Nothing was found")
}

func TestTextStaysText(t *testing.T) {
	for in, want := range map[text]string{
		"ann": "ann", "": "", "茶 a-b;c": "茶 a-b;c",
		"-1": "'-1", " =A1": "' =A1", "'x": "''x",
		"\t=A1": `'"\t=A1"`, "a;=A1": `'"a\x3b=A1"`, "\xff": `'"\xff"`, "a\u202eb": `'"a\u202eb"`,
	} {
		if got := in.cell(); got != want {
			t.Errorf("the cell of %q is %q, want %q", string(in), got, want)
		}
	}
	if got, _ := jsonOf(text("\xff")); got != `"\"\\xff\""` {
		t.Errorf("a byte that is not UTF-8 is %s in JSON", got)
	}
}
