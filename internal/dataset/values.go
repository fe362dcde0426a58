package dataset

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// No coordinate reaches a thousand, so a comma can only be a decimal comma.
var plainNumber = strings.NewReplacer(",", ".", "−", "-")

func parseDegrees(column, s string) (float64, error) {
	degrees, err := strconv.ParseFloat(plainNumber.Replace(s), 64)
	if err != nil {
		return 0, fmt.Errorf("%s %q is not a number of degrees, like -73.98", column, s)
	}
	return degrees, nil
}

// A spreadsheet that shows an ID like this also saves it so, less its last digits.
var exponentForm = regexp.MustCompile(`^\d([.,]\d+)?[Ee]\+?\d+$`)

func parseUser(s string) (int64, error) {
	id, err := strconv.ParseUint(s, 10, 32)
	if err != nil && exponentForm.MatchString(s) {
		return 0, fmt.Errorf("user %q has an exponent, and may have lost digits: save the column as whole numbers", s)
	}
	if err != nil {
		return 0, fmt.Errorf("user %q is not a whole number from 0 to 4294967295", s)
	}
	return int64(id), nil
}

// timeLayouts are the spellings of a time that can be read only one way.
var timeLayouts = func() []string {
	layouts := []string{time.RFC3339}
	for _, date := range []string{"2006-1-2", "2006/1/2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		for _, clock := range []string{"T15:04:05", "T15:04", " 15:04:05", " 15:04", " 3:04:05 PM", " 3:04 PM"} {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700"} {
				layouts = append(layouts, date+clock+zone)
			}
		}
		layouts = append(layouts, date)
	}
	return layouts
}()

var dayOrMonthFirst = regexp.MustCompile(`^\d\d?[/-]\d\d?[/-]\d\d`)

func parseTime(s string, zone *time.Location) (time.Time, error) {
	text := strings.Replace(strings.ToUpper(s), " UTC", "Z", 1)
	for _, layout := range timeLayouts {
		if t, err := time.ParseInLocation(layout, text, zone); err == nil && t.Year() > 1 {
			return t, nil
		}
	}
	cause := "is not a real date and time"
	if dayOrMonthFirst.MatchString(s) {
		cause = "could have the day or the month first"
	}
	return time.Time{}, fmt.Errorf("time %q %s: write it like 2010-10-23T01:09:33Z", s, cause)
}
