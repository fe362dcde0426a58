package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// A column is a part that a file's column can play, whatever its heading.
type column string

const (
	id       column = "id"
	name     column = "name"
	category column = "category"
	lon      column = "lon"
	lat      column = "lat"
	when     column = "time"
	user     column = "user"
	venue    column = "venue"
)

// usualHeadings lists the headings that each column goes by, as [bare] leaves
// them. A later group counts only if the header has none of an earlier one. Two
// of one group are ambiguous.
var usualHeadings = map[column][]string{
	id:       {"id", venueIDs},
	name:     {"name", "venuename placename storename shopname businessname poiname locationname 名称", "title"},
	category: {"category", "venuecategory categoryname"},
	lon:      {"lon longitude lng", "long 经度", ofAPlace("lon", "longitude", "lng", "long"), "x"},
	lat:      {"lat latitude", "纬度", ofAPlace("lat", "latitude"), "y"},
	when:     {"time", "checkintime checkinat checkedinat", "timestamp utctimestamp datetime", "createdat", "date"},
	user:     {"user", "userid uid customerid memberid personid visitorid 用户id", "username 用户", "person customer member visitor"},
	venue:    {"venue", venueIDs},
}

const venueIDs = "venueid placeid storeid shopid businessid poiid locationid"

// ofAPlace returns a group of headings such as venue_lat and store_latitude.
func ofAPlace(endings ...string) string {
	var group []string
	for _, owner := range []string{"venue", "place", "store", "shop", "business", "poi", "location", "geo", "gps"} {
		for _, ending := range endings {
			group = append(group, owner+ending)
		}
	}
	return strings.Join(group, " ")
}

var separators = strings.NewReplacer(" ", "", "\u00a0", "", "_", "", "-", "", ".", "")

// bare makes "Venue ID", "venue_id" and "venueId" alike.
func bare(heading string) string {
	return separators.Replace(strings.ToLower(strings.TrimSpace(heading)))
}

// Columns gives the headings of some columns, or their numbers from 1. An empty
// heading means that the file has no such column, whatever its header seems to say.
// A file whose required columns are all given by number has no header.
type Columns map[column]string

// ParseColumns reads a list such as "id=Store Number,name=Store Name".
func ParseColumns(list string) (Columns, error) {
	columns := Columns{}
	if list == "" {
		return columns, nil
	}
	for item := range strings.SplitSeq(list, ",") {
		part, heading, hasHeading := strings.Cut(item, "=")
		c := column(bare(part))
		if usualHeadings[c] == nil || !hasHeading {
			return nil, fmt.Errorf("%q is not COLUMN=HEADING, with a COLUMN among %v", item, slices.Sorted(maps.Keys(usualHeadings)))
		}
		columns[c] = strings.TrimSpace(heading)
	}
	return columns, nil
}

// number returns the number that c is given by, or 0.
func (given Columns) number(c column) int {
	n, _ := strconv.ParseUint(given[c], 10, 16)
	return int(n)
}

// numbers reports whether all of the columns are given by number.
func (given Columns) numbers(columns []column) bool {
	return !slices.ContainsFunc(columns, func(c column) bool { return given.number(c) == 0 })
}

// places returns which of the headings could be c's.
func (given Columns) places(c column, headings []string) []int {
	if n := given.number(c); 1 <= n && n <= len(headings) {
		return []int{n - 1}
	}
	groups := usualHeadings[c]
	if heading, ok := given[c]; ok {
		groups = []string{bare(heading)}
	}
	for _, group := range groups {
		var places []int
		for i, heading := range headings {
			if slices.Contains(strings.Fields(group), bare(heading)) {
				places = append(places, i)
			}
		}
		if places != nil {
			return places
		}
	}
	return nil
}
